#include "ddr.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <stdexcept>
#include <system_error>

#define ADDRESS(of) {of##valid, of##ready, of##addr, of##len, of##size, of##burst}
#define READS(of) ReadPins{ADDRESS(of##_ar), of##_rvalid, of##_rready, of##_rresp, of##_rlast, of##_rdata}
#define WRITES(of) \
    WritePins{ADDRESS(of##_aw), of##_wvalid, of##_wready, of##_wlast, of##_wstrb, of##_wdata, \
              of##_bvalid,      of##_bready, of##_bresp}

Ddr::Ddr(const std::string& path, std::optional<uint64_t> stall_seed) {
    const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
    const off_t size = lseek(file, 0, SEEK_END);
    if (size < static_cast<off_t>(beat_bytes)) throw std::runtime_error(path + " is too short to serve as DDR");
    size_ = size;
    void* mapping = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map " + path);
    close(file);
    memory_ = static_cast<uint8_t*>(mapping);
    if (stall_seed) random_.emplace(*stall_seed);
}

void Ddr::connect(VFabric& fabric) {
#if PORT_BITS == 128
    for (const ReadPins& pins : {READS(fabric.m_axi_commands), READS(fabric.m_axi_data_0), READS(fabric.m_axi_data_1),
                                 READS(fabric.m_axi_data_2)}) {
        readers_.emplace_back(pins);
    }
    for (const WritePins& pins : {WRITES(fabric.m_axi_data_0), WRITES(fabric.m_axi_data_1), WRITES(fabric.m_axi_data_2)}) {
        writers_.emplace_back(pins);
    }
#else
    readers_.emplace_back(READS(fabric.m_axi_ddr));
    writers_.emplace_back(WRITES(fabric.m_axi_ddr));
#endif
}

void Ddr::reset() {
    for (ReadSide& side : readers_) side.reset();
    for (WriteSide& side : writers_) side.reset();
}

Ddr::~Ddr() { munmap(memory_, size_); }

bool Ddr::proceeds() { return !frozen_ && (!random_ || (*random_)() % 100 >= stall_percent_); }

Response Ddr::response_at(uint64_t address) const {
    if (address + beat_bytes > size_) return decode_error;
    return address == failing_address_ ? slave_error : okay;
}

Response Ddr::read(uint64_t address, void* beat) {
    const Response response = response_at(address);
    if (response == okay) std::memcpy(beat, memory_ + address, beat_bytes);
    return response;
}

Response Ddr::write(uint64_t address, const void* beat) {
    const Response response = response_at(address);
    if (response == okay) std::memcpy(memory_ + address, beat, beat_bytes);
    return response;
}

void Ddr::drive(uint64_t now) {
    // Spells of light and of heavy stalling reach more states than one steady rate does.
    if (random_ && now % 256 == 0) stall_percent_ = std::array{0u, 10u, 50u, 90u}[(*random_)() % 4];
    for (ReadSide& side : readers_) side.drive(*this);
    for (WriteSide& side : writers_) side.drive(*this, now);

    // Reads go first, as a DDR controller has it, and writes take what is left.
    unsigned moved = 0;
    for (ReadSide& side : readers_) moved += moved < BEATS_PER_CYCLE && side.move_beat(*this, now);
    for (WriteSide& side : writers_) moved += moved < BEATS_PER_CYCLE && side.move_beat(*this, now);
}

void Ddr::sample(uint64_t now) {
    for (ReadSide& side : readers_) side.sample(now);
    for (WriteSide& side : writers_) side.sample(now);
}

#include "ddr.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <system_error>

namespace {

void require(bool holds, const char* rule) {
    if (!holds) throw std::runtime_error(std::string("the fabric broke an AXI rule: ") + rule);
}

// Returns whether `offer` is taken in this cycle.
template <typename T>
bool handshake(std::optional<T>& waiting, const std::optional<T>& offer, bool ready) {
    require(!waiting || waiting == offer, "an offer must stand until it is taken");
    waiting = ready ? std::nullopt : offer;
    return offer && ready;
}

}  // namespace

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

void Ddr::reset() {
    reads_ = writes_ = responses_ = {};
    write_beats_.clear();
    offering_beat_ = offering_response_ = false;
    waiting_read_ = waiting_write_ = std::nullopt;
    waiting_beat_.reset();
}

Ddr::~Ddr() { munmap(memory_, size_); }

bool Ddr::proceeds() { return !frozen_ && (!random_ || (*random_)() % 100 >= stall_percent_); }

Ddr::Response Ddr::response_at(uint64_t address) const {
    if (address + beat_bytes > size_) return decode_error;
    return address == failing_address_ ? slave_error : okay;
}

Ddr::Burst Ddr::checked_burst(uint64_t address, unsigned length, unsigned size, unsigned kind) {
    constexpr unsigned incrementing = 1;
    const Burst burst{address, length + 1u};
    require(1u << size == beat_bytes && kind == incrementing && address % beat_bytes == 0, "bursts are of whole beats");
    require(address % page_bytes + burst.beats * beat_bytes <= page_bytes, "no burst may cross a 4 KiB boundary");
    return burst;
}

void Ddr::drive(VFabric& fabric, uint64_t now) {
    // Spells of light and of heavy stalling reach more states than one steady rate does.
    if (random_ && now % 256 == 0) stall_percent_ = std::array{0u, 10u, 50u, 90u}[(*random_)() % 4];

    fabric.m_axi_arready = reads_.size() < outstanding_bursts && proceeds();
    fabric.m_axi_awready = writes_.size() < outstanding_bursts && proceeds();
    fabric.m_axi_wready = write_beats_.size() < buffered_write_beats && proceeds();

    if (!offering_beat_ && !reads_.empty() && reads_.front().due <= now && proceeds()) {
        const Burst& rest = reads_.front().rest;
        offering_beat_ = true;
        fabric.m_axi_rresp = response_at(rest.address);
        fabric.m_axi_rlast = rest.beats == 1;
        if (fabric.m_axi_rresp == okay) std::memcpy(fabric.m_axi_rdata.data(), memory_ + rest.address, beat_bytes);
    }
    fabric.m_axi_rvalid = offering_beat_;

    if (!offering_response_ && !responses_.empty() && responses_.front().due <= now && proceeds()) {
        offering_response_ = true;
        fabric.m_axi_bresp = responses_.front().response;
    }
    fabric.m_axi_bvalid = offering_response_;
}

void Ddr::sample(const VFabric& fabric, uint64_t now) {
    std::optional<Burst> read, write;
    std::optional<WriteBeat> beat;
    if (fabric.m_axi_arvalid) {
        read = checked_burst(fabric.m_axi_araddr, fabric.m_axi_arlen, fabric.m_axi_arsize, fabric.m_axi_arburst);
    }
    if (fabric.m_axi_awvalid) {
        write = checked_burst(fabric.m_axi_awaddr, fabric.m_axi_awlen, fabric.m_axi_awsize, fabric.m_axi_awburst);
    }
    if (fabric.m_axi_wvalid) {
        require(fabric.m_axi_wstrb == 0xffff, "writes are of whole beats");
        beat = WriteBeat{{}, fabric.m_axi_wlast != 0};
        std::memcpy(beat->data.data(), fabric.m_axi_wdata.data(), beat_bytes);
    }
    if (handshake(waiting_read_, read, fabric.m_axi_arready)) reads_.push_back({*read, now + read_latency, okay});
    if (handshake(waiting_write_, write, fabric.m_axi_awready)) writes_.push_back({*write, now, okay});
    if (handshake(waiting_beat_, beat, fabric.m_axi_wready)) write_beats_.push_back(*beat);

    if (offering_beat_ && fabric.m_axi_rready) {
        offering_beat_ = false;
        Burst& rest = reads_.front().rest;
        rest.address += beat_bytes;
        if (--rest.beats == 0) reads_.pop_front();
    }
    if (offering_response_ && fabric.m_axi_bready) {
        offering_response_ = false;
        responses_.pop_front();
    }
    if (!writes_.empty() && !write_beats_.empty()) commit_write(now);
}

void Ddr::commit_write(uint64_t now) {
    Transaction& write = writes_.front();
    const WriteBeat beat = write_beats_.front();
    write_beats_.pop_front();
    require(beat.last == (write.rest.beats == 1), "WLAST marks a burst's last beat");

    const Response response = response_at(write.rest.address);
    if (response == okay) std::memcpy(memory_ + write.rest.address, beat.data.data(), beat_bytes);
    write.response = std::max(write.response, response);
    write.rest.address += beat_bytes;
    if (--write.rest.beats == 0) {
        write.due = now + write_response_latency;
        responses_.push_back(write);
        writes_.pop_front();
    }
}

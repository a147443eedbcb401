#include "port.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

namespace {

constexpr size_t outstanding_bursts = 8;
constexpr size_t buffered_write_beats = 32;
constexpr uint64_t page_bytes = 4096;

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

std::optional<Burst> offered(const AddressPins& pins) {
    if (!pins.valid) return std::nullopt;
    constexpr unsigned incrementing = 1;
    const Burst burst{pins.address, pins.length + 1u};
    require(1u << pins.size == beat_bytes && pins.kind == incrementing && burst.address % beat_bytes == 0,
            "bursts are of whole beats");
    require(burst.address % page_bytes + burst.beats * beat_bytes <= page_bytes, "no burst may cross a 4 KiB boundary");
    return burst;
}

}  // namespace

void ReadSide::drive(Memory& memory) {
    pins_.address.ready = reads_.size() < outstanding_bursts && memory.proceeds();
    pins_.valid = offering_;
}

bool ReadSide::move_beat(Memory& memory, uint64_t now) {
    if (offering_ || reads_.empty() || reads_.front().due > now || !memory.proceeds()) return false;
    const Burst& rest = reads_.front().rest;
    pins_.valid = offering_ = true;
    pins_.response = memory.read(rest.address, &pins_.data);
    pins_.last = rest.beats == 1;
    return true;
}

void ReadSide::sample(uint64_t now) {
    const std::optional<Burst> read = offered(pins_.address);
    if (handshake(waiting_, read, pins_.address.ready)) reads_.push_back({*read, now + READ_LATENCY, okay});
    if (offering_ && pins_.ready) {
        offering_ = false;
        Burst& rest = reads_.front().rest;
        rest.address += beat_bytes;
        if (--rest.beats == 0) reads_.pop_front();
    }
}

void ReadSide::reset() {
    reads_.clear();
    offering_ = false;
    waiting_.reset();
}

void WriteSide::drive(Memory& memory, uint64_t now) {
    pins_.address.ready = writes_.size() < outstanding_bursts && memory.proceeds();
    pins_.ready = beats_.size() < buffered_write_beats && memory.proceeds();
    if (!offering_ && !responses_.empty() && responses_.front().due <= now && memory.proceeds()) {
        offering_ = true;
        pins_.response = responses_.front().response;
    }
    pins_.response_valid = offering_;
}

bool WriteSide::move_beat(Memory& memory, uint64_t now) {
    if (writes_.empty() || beats_.empty() || !memory.proceeds()) return false;
    Transaction& write = writes_.front();
    require(beats_.front().last == (write.rest.beats == 1), "WLAST marks a burst's last beat");
    write.response = std::max(write.response, memory.write(write.rest.address, beats_.front().data.data()));
    beats_.pop_front();
    write.rest.address += beat_bytes;
    if (--write.rest.beats == 0) {
        write.due = now + WRITE_RESPONSE_LATENCY;
        responses_.push_back(write);
        writes_.pop_front();
    }
    return true;
}

void WriteSide::sample(uint64_t now) {
    const std::optional<Burst> write = offered(pins_.address);
    std::optional<Beat> beat;
    if (pins_.valid) {
        require(pins_.strobes == (1 << beat_bytes) - 1, "writes are of whole beats");
        beat = Beat{{}, pins_.last != 0};
        std::memcpy(beat->data.data(), &pins_.data, beat_bytes);
    }
    if (handshake(waiting_, write, pins_.address.ready)) writes_.push_back({*write, now, okay});
    if (handshake(waiting_beat_, beat, pins_.ready)) beats_.push_back(*beat);
    if (offering_ && pins_.response_ready) {
        offering_ = false;
        responses_.pop_front();
    }
}

void WriteSide::reset() {
    writes_ = responses_ = {};
    beats_.clear();
    offering_ = false;
    waiting_.reset();
    waiting_beat_.reset();
}

// The DDR behind the fabric's AXI master: a shared file, a fixed latency and one beat a cycle each way.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <string>

#include "VFabric.h"

class Ddr {
public:
    // With a seed, every channel stalls at random.
    Ddr(const std::string& path, std::optional<uint64_t> stall_seed);
    ~Ddr();
    Ddr(const Ddr&) = delete;
    Ddr& operator=(const Ddr&) = delete;

    // Sets the fabric's inputs for this cycle.
    void drive(VFabric& fabric, uint64_t now);
    // Takes this cycle's handshakes. Throws if the fabric breaks the protocol.
    void sample(const VFabric& fabric, uint64_t now);

    // The beat at this byte address answers SLVERR.
    void fail_at(uint64_t address) { failing_address_ = address; }
    // A frozen DDR starts no handshake.
    void freeze(bool frozen) { frozen_ = frozen; }
    // Forgets every transaction, as a reset of the port does.
    void reset();

private:
    static constexpr uint64_t read_latency = 40;
    static constexpr uint64_t write_response_latency = 8;
    static constexpr size_t outstanding_bursts = 8;
    static constexpr size_t buffered_write_beats = 32;
    static constexpr uint64_t beat_bytes = 16;
    static constexpr uint64_t page_bytes = 4096;

    enum Response : uint8_t { okay = 0, slave_error = 2, decode_error = 3 };

    struct Burst {
        uint64_t address;
        uint64_t beats;
        bool operator==(const Burst&) const = default;
    };
    struct Transaction {
        Burst rest;
        uint64_t due;
        Response response;
    };
    struct WriteBeat {
        std::array<uint32_t, 4> data;
        bool last;
        bool operator==(const WriteBeat&) const = default;
    };

    static Burst checked_burst(uint64_t address, unsigned length, unsigned size, unsigned kind);
    bool proceeds();
    Response response_at(uint64_t address) const;
    void commit_write(uint64_t now);

    uint8_t* memory_;
    uint64_t size_;
    uint64_t failing_address_ = UINT64_MAX;
    bool frozen_ = false;

    std::optional<std::mt19937_64> random_;
    unsigned stall_percent_ = 0;

    std::deque<Transaction> reads_, writes_, responses_;
    std::deque<WriteBeat> write_beats_;
    bool offering_beat_ = false, offering_response_ = false;

    // Offers that were left waiting, which the fabric must repeat unchanged.
    std::optional<Burst> waiting_read_, waiting_write_;
    std::optional<WriteBeat> waiting_beat_;
};

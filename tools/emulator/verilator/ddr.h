// The DDR behind the fabric's AXI ports: a shared file, with the latencies and the bandwidth of boards.toml.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "VFabric.h"
#include "port.h"

class Ddr final : Memory {
public:
    // With a seed, every channel stalls at random.
    Ddr(const std::string& path, std::optional<uint64_t> stall_seed);
    ~Ddr();
    Ddr(const Ddr&) = delete;
    Ddr& operator=(const Ddr&) = delete;

    void connect(VFabric& fabric);
    // Sets the fabric's inputs for this cycle.
    void drive(uint64_t now);
    // Takes this cycle's handshakes. Throws if the fabric breaks the protocol.
    void sample(uint64_t now);

    // The beat at this byte address answers SLVERR.
    void fail_at(uint64_t address) { failing_address_ = address; }
    // A frozen DDR starts no handshake.
    void freeze(bool frozen) { frozen_ = frozen; }
    // Forgets every transaction, as a reset of the ports does.
    void reset();

private:
    bool proceeds() override;
    Response read(uint64_t address, void* beat) override;
    Response write(uint64_t address, const void* beat) override;
    Response response_at(uint64_t address) const;

    uint8_t* memory_;
    uint64_t size_;
    uint64_t failing_address_ = UINT64_MAX;
    bool frozen_ = false;
    std::optional<std::mt19937_64> random_;
    unsigned stall_percent_ = 0;
    std::vector<ReadSide> readers_;
    std::vector<WriteSide> writers_;
};

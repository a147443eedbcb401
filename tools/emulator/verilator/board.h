// The fabric with its clock, its DDR and a master on its register port.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "VFabric.h"
#include "ddr.h"

#if VM_TRACE
#include "verilated_fst_c.h"
#endif

struct Options {
    std::string ddr_path;
    std::optional<std::string> trace_path;
    // It only goes to its register. The process counts cycles, and keeps no time.
    uint16_t megahertz = 0;
    // Stalls the AXI channels at random, and starts every register and memory at a random value.
    std::optional<uint64_t> stall_seed;
};

// The outcome of a register access.
struct Access {
    uint32_t data = 0;
    bool failed = false;
    bool operator==(const Access&) const = default;
};

class Board {
public:
    explicit Board(const Options& options);
    ~Board();

    Access read(uint32_t offset);
    Access write(uint32_t offset, uint32_t value);
    void tick();
    void reset();

    bool interrupting() const { return fabric_->irq; }
    bool busy() const { return fabric_->busy; }
    uint64_t cycles() const { return cycles_; }
    Ddr& ddr() { return ddr_; }

private:
    // A cycle is two halves: inputs settle while the clock is low, and the edge follows.
    void settle();
    void edge();
    void evaluate(bool clock);
    template <typename Offer>
    Access await_answer(CData& ready, Offer offer);

    VerilatedContext context_;
    std::unique_ptr<VFabric> fabric_;
    Ddr ddr_;
    std::optional<std::mt19937_64> random_;
    uint64_t cycles_ = 0;
#if VM_TRACE
    VerilatedFstC trace_;
#endif
};

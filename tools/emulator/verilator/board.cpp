#include "board.h"

#include <fstream>
#include <stdexcept>

namespace {

constexpr int reset_cycles = 16;
// A write takes this long to show on the interrupt and busy lines.
constexpr int write_settling_cycles = 2;
constexpr int register_patience = 64;

}  // namespace

Board::Board(const Options& options) : ddr_(options.ddr_path, options.stall_seed) {
    if (options.stall_seed) {
        random_.emplace(*options.stall_seed);
        constexpr int random_values = 2;
        context_.randReset(random_values);
        // Verilator takes a seed of zero from the clock.
        context_.randSeed(static_cast<int>(*options.stall_seed % INT32_MAX) + 1);
    }
    context_.traceEverOn(options.trace_path.has_value());
    fabric_ = std::make_unique<VFabric>(&context_);
    ddr_.connect(*fabric_);
    fabric_->megahertz = options.megahertz;
    if (options.trace_path) {
#if VM_TRACE
        if (!std::ofstream(*options.trace_path)) throw std::runtime_error("cannot write " + *options.trace_path);
        constexpr int all_levels = 99;
        fabric_->trace(&trace_, all_levels);
        trace_.open(options.trace_path->c_str());
#else
        throw std::runtime_error("this build writes no waveforms; fabric-traced does");
#endif
    }
    reset();
}

void Board::reset() {
    ddr_.reset();
    fabric_->s_axi_awvalid = fabric_->s_axi_wvalid = fabric_->s_axi_arvalid = 0;
    fabric_->s_axi_awprot = fabric_->s_axi_arprot = 0;
    fabric_->s_axi_bready = fabric_->s_axi_rready = 1;
    fabric_->s_axi_wstrb = 0xf;
    ddr_.drive(0);
    for (int cycle = 0; cycle < 2 * reset_cycles; cycle++) {
        fabric_->aresetn = cycle >= reset_cycles;
        evaluate(false);
        evaluate(true);
    }
}

Board::~Board() {
    fabric_->final();
#if VM_TRACE
    trace_.close();
#endif
}

void Board::evaluate(bool clock) {
    fabric_->aclk = clock;
    fabric_->eval();
#if VM_TRACE
    if (trace_.isOpen()) trace_.dump(context_.time());
    context_.timeInc(1);
#endif
}

void Board::settle() {
    ddr_.drive(cycles_);
    evaluate(false);
    ddr_.sample(cycles_);
}

void Board::edge() {
    evaluate(true);
    cycles_++;
}

void Board::tick() {
    settle();
    edge();
}

// Clocks until the register port's answer is taken. With random stalls, the answer must stand while it waits.
template <typename Offer>
Access Board::await_answer(CData& ready, Offer offer) {
    std::optional<Access> waiting;
    for (int cycle = 0; cycle < register_patience; cycle++) {
        ready = !random_ || (*random_)() % 2;
        settle();
        const bool read_taken = fabric_->s_axi_arready, write_taken = fabric_->s_axi_awready;
        const bool data_taken = fabric_->s_axi_wready;
        const std::optional<Access> answer = offer();
        if (waiting && waiting != answer) throw std::runtime_error("the register port changed a waiting answer");
        waiting = answer;
        edge();
        if (read_taken) fabric_->s_axi_arvalid = 0;
        if (write_taken) fabric_->s_axi_awvalid = 0;
        if (data_taken) fabric_->s_axi_wvalid = 0;
        if (answer && ready) return *answer;
    }
    throw std::runtime_error("the register port did not answer");
}

Access Board::read(uint32_t offset) {
    fabric_->s_axi_araddr = offset;
    fabric_->s_axi_arvalid = 1;
    return await_answer(fabric_->s_axi_rready, [&]() -> std::optional<Access> {
        if (!fabric_->s_axi_rvalid) return std::nullopt;
        return Access{fabric_->s_axi_rdata, fabric_->s_axi_rresp != 0};
    });
}

Access Board::write(uint32_t offset, uint32_t value) {
    fabric_->s_axi_awaddr = offset;
    fabric_->s_axi_wdata = value;
    fabric_->s_axi_awvalid = fabric_->s_axi_wvalid = 1;
    const Access access = await_answer(fabric_->s_axi_bready, [&]() -> std::optional<Access> {
        if (!fabric_->s_axi_bvalid) return std::nullopt;
        return Access{0, fabric_->s_axi_bresp != 0};
    });
    for (int cycle = 0; cycle < write_settling_cycles; cycle++) tick();
    return access;
}

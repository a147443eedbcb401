// The fabric as a process. It answers 16-byte requests on standard input; docs/hardware.md has the protocol.

#include <poll.h>
#include <unistd.h>

#include <bit>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <string_view>

#include "board.h"

namespace {

enum class Operation : uint32_t { read, write, wait, fail_at, freeze, reset };

struct Request {
    Operation operation;
    uint32_t offset;
    uint64_t value;
};

struct Reply {
    uint32_t data;
    uint32_t flags;
    uint64_t cycles;
};

static_assert(sizeof(Request) == 16 && sizeof(Reply) == 16 && std::endian::native == std::endian::little);

constexpr uint32_t register_bytes = 0x1000;
constexpr const char* usage = "usage: fabric --ddr FILE [--megahertz N] [--trace FILE.fst] [--stall-seed N]";

// A signal ends the process by the ordinary path, which completes the waveform file.
volatile std::sig_atomic_t stopping = 0;

// For tests of the watchdog. In the next job, SIGUSR1 resets the fabric and SIGUSR2 stops its clock.
volatile std::sig_atomic_t disturbance = 0;
constexpr uint64_t cycles_before_disturbance = 1000;
bool clock_stopped = false;

void handle_signals() {
    struct sigaction action {};
    action.sa_handler = [](int) { stopping = 1; };
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) sigaction(signal, &action, nullptr);
    action.sa_handler = [](int signal) { disturbance = signal; };
    action.sa_flags = SA_RESTART;
    for (const int signal : {SIGUSR1, SIGUSR2}) sigaction(signal, &action, nullptr);
}

uint64_t parse_number(std::string_view flag, std::string_view text) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end()) throw std::runtime_error(std::string(flag) + " takes a whole number");
    return number;
}

Options parse_options(int count, char** arguments) {
    Options options;
    for (int index = 1; index < count; index += 2) {
        if (index + 1 == count) throw std::runtime_error(usage);
        const std::string_view flag = arguments[index];
        const char* value = arguments[index + 1];
        if (flag == "--ddr") {
            options.ddr_path = value;
        } else if (flag == "--trace") {
            options.trace_path = value;
        } else if (flag == "--stall-seed") {
            options.stall_seed = parse_number(flag, value);
        } else if (flag == "--megahertz") {
            options.megahertz = parse_number(flag, value) % (1 << 9);
        } else {
            throw std::runtime_error(usage);
        }
    }
    if (options.ddr_path.empty()) throw std::runtime_error(usage);
    return options;
}

bool nobody_listens() {
    pollfd replies{STDOUT_FILENO, 0, 0};
    return poll(&replies, 1, 0) > 0;
}

void wait_for_interrupt(Board& board, uint64_t limit) {
    constexpr uint64_t cycles_between_checks = 4096;
    for (uint64_t waited = 1; board.busy() && !board.interrupting() && !stopping; waited++) {
        board.tick();
        if (disturbance && waited == cycles_before_disturbance) {
            clock_stopped = disturbance == SIGUSR2;
            if (!clock_stopped) board.reset();
            disturbance = 0;
            return;
        }
        if (waited == limit) return;
        if (waited % cycles_between_checks == 0 && nobody_listens()) stopping = 1;
    }
}

Access serve(Board& board, const Request& request) {
    if (request.offset >= register_bytes || request.offset % 4 != 0) return {0, true};
    if (clock_stopped && request.operation != Operation::reset) return {};
    switch (request.operation) {
    case Operation::reset:
        board.reset();
        clock_stopped = false;
        return {};
    case Operation::read:
        return board.read(request.offset);
    case Operation::write:
        return board.write(request.offset, static_cast<uint32_t>(request.value));
    case Operation::wait:
        wait_for_interrupt(board, request.value);
        return {};
    case Operation::fail_at:
        board.ddr().fail_at(request.value);
        return {};
    case Operation::freeze:
        board.ddr().freeze(request.value != 0);
        return {};
    }
    throw std::runtime_error("unknown operation " + std::to_string(static_cast<uint32_t>(request.operation)));
}

}  // namespace

int main(int count, char** arguments) try {
    handle_signals();
    Board board(parse_options(count, arguments));
    Request request;
    while (!stopping && std::fread(&request, sizeof request, 1, stdin) == 1) {
        const Access access = serve(board, request);
        const uint32_t flags = board.interrupting() | (board.busy() && !clock_stopped) << 1 | access.failed << 2;
        const Reply reply{access.data, flags, board.cycles()};
        if (stopping || write(STDOUT_FILENO, &reply, sizeof reply) != sizeof reply) break;
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "fabric: %s\n", error.what());
    return 1;
}

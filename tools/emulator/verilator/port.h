// One AXI port of DDR. It holds the fabric to the protocol.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "verilated.h"

// The types are those that Verilator gives pins of each width. A narrow port is AXI3's.
#if PORT_BITS == 128
using Address = QData;
using Data = VlWide<4>;
using Strobes = SData;
#else
using Address = IData;
using Data = QData;
using Strobes = CData;
#endif

// Here a beat is one transfer of the port.
constexpr uint64_t beat_bytes = PORT_BITS / 8;

enum Response : uint8_t { okay = 0, slave_error = 2, decode_error = 3 };

struct AddressPins {
    CData &valid, &ready;
    Address& address;
    CData &length, &size, &kind;
};

struct ReadPins {
    AddressPins address;
    CData &valid, &ready, &response, &last;
    Data& data;
};

struct WritePins {
    AddressPins address;
    CData &valid, &ready, &last;
    Strobes& strobes;
    Data& data;
    CData &response_valid, &response_ready, &response;
};

// What a port needs of the memory behind it.
class Memory {
public:
    // Whether a channel may start a handshake in this cycle.
    virtual bool proceeds() = 0;
    virtual Response read(uint64_t address, void* beat) = 0;
    virtual Response write(uint64_t address, const void* beat) = 0;

protected:
    ~Memory() = default;
};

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

// In each cycle a side is driven, may move a beat, and is sampled. It throws if the fabric breaks the protocol.
class ReadSide {
public:
    explicit ReadSide(const ReadPins& pins) : pins_(pins) {}
    void drive(Memory& memory);
    bool move_beat(Memory& memory, uint64_t now);
    void sample(uint64_t now);
    void reset();

private:
    ReadPins pins_;
    std::deque<Transaction> reads_;
    bool offering_ = false;
    // An offer that was left waiting, which the fabric must repeat unchanged.
    std::optional<Burst> waiting_;
};

class WriteSide {
public:
    explicit WriteSide(const WritePins& pins) : pins_(pins) {}
    void drive(Memory& memory, uint64_t now);
    bool move_beat(Memory& memory, uint64_t now);
    void sample(uint64_t now);
    void reset();

private:
    struct Beat {
        std::array<uint8_t, beat_bytes> data;
        bool last;
        bool operator==(const Beat&) const = default;
    };

    WritePins pins_;
    std::deque<Transaction> writes_, responses_;
    std::deque<Beat> beats_;
    bool offering_ = false;
    std::optional<Burst> waiting_;
    std::optional<Beat> waiting_beat_;
};

package scotopic.registers

import scotopic.arithmetic.UIntSlices
import scotopic.dma.Dma
import scotopic.isa.{Config, Isa}
import scotopic.sequencer.{Activity, Completion, Job, Window}
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axilite.{AxiLite4, AxiLite4Config}
import spinal.lib.bus.regif.AccessType.{RO, RW, W1P}
import spinal.lib.bus.regif.{AccessType, AxiLite4BusInterface, ClassName, SymbolName}

object Registers {
  val axi: AxiLite4Config = AxiLite4Config(addressWidth = 12, dataWidth = 32)

  /** Every register stands below this, and none in its last word. */
  val usedBytes: Int = 256

  val megahertzBits: Int = 9

  /** Jobs that may be submitted and not yet popped. A completion therefore always finds room. */
  val queueDepth: Int = 4
}

/** The register map, with the job and completion queues and the performance counters. */
class Registers(config: Config) extends Component {
  import Registers._

  val io = new Bundle {
    val bus = slave(AxiLite4(axi))
    val megahertz = in(UInt(megahertzBits bits))
    val window = out(Window())

    /** The oldest unfinished job. It stays until its completion arrives. */
    val job = master(Flow(Job()))
    val completion = slave(Flow(Completion()))
    val activity = in(Activity(config))
    val interrupt, busy = out(Bool())
  }

  val port = new SingleAccess(axi, usedBytes)
  port.io.outer << io.bus
  val map = AxiLite4BusInterface(port.io.inner, (0, 1 << axi.addressWidth))(ClassName("Fabric"))

  private def register(offset: Int, name: String, doc: String) = map.newRegAt(offset, doc)(SymbolName(name))

  /** A register with one field, `value`. */
  private def word(offset: Int, name: String, access: AccessType, doc: String, width: Int = 32): UInt =
    register(offset, name, doc).field(UInt(width bits), access, doc)(SymbolName("value")).setName(name)

  private def flag(offset: Int, name: String, field: String, access: AccessType, doc: String): Bool =
    register(offset, name, doc).field(Bool(), access, doc)(SymbolName(field)).setName(name)

  word(0x00, "id", RO, "Identifies the fabric and this map") := Isa.id
  val geometry = register(0x04, "geometry", "The size of the fabric")
  geometry.field(UInt(16 bits), RO, "Bits in a data word")(SymbolName("width")) := config.width
  geometry.field(UInt(8 bits), RO, "Number of cores")(SymbolName("cores")) := config.cores
  geometry.field(UInt(8 bits), RO, "Jobs that fit in the queue")(SymbolName("queue_depth")) := queueDepth
  word(0x08, "global_words", RO, "Words of global memory") := config.globalWords
  word(0x0c, "megahertz", RO, "The rate of the fabric's clock, rounded down", megahertzBits) := io.megahertz

  val baseLow = word(0x10, "window_base_low", RW, "Byte address of the DMA window; the low four bits are ignored")
  val baseHigh = word(0x14, "window_base_high", RW, "Bits 32 and up of that address", Dma.axi.addressWidth - 32)
  val beats = word(0x18, "window_beats", RW, "Size of the window in 16-byte beats; more than 2^28 counts as 2^28")
  io.window.base := (baseHigh @@ baseLow).above(Dma.byteBits)
  io.window.beats := beats.min(U(1L << Isa.beatIndexBits, 32 bits)).resized

  val next = Job()
  next.first := word(0x20, "job_first", RW, "The beat of the window that holds the next job's first command")
  next.commands := word(0x24, "job_commands", RW, "The number of commands in the next job")
  next.cycleLimit := word(0x28, "job_cycle_limit", RW, "Cycles after which the next job times out")
  val submit = flag(0x2c, "job_submit", "submit", W1P, "Write 1 to queue the next job; ignored when the queue is full")

  val jobs = StreamFifo(Job(), queueDepth)
  val completions = StreamFifo(Completion(), queueDepth)
  val held = CounterUpDown(
    queueDepth + 1,
    incWhen = jobs.io.push.fire,
    decWhen = completions.io.pop.fire,
    handleOverflow = false
  )
  val isFull = held.value === queueDepth
  jobs.io.push.valid := submit && !isFull
  jobs.io.push.payload := next
  io.job := jobs.io.pop.asFlow
  jobs.io.pop.ready := io.completion.valid
  completions.io.push.valid := io.completion.valid
  completions.io.push.payload := io.completion.payload

  val oldest = completions.io.pop
  // A job counts as running on its way through either queue, so that a driver never finds it missing.
  io.busy := io.job.valid || (held.value =/= 0 && !oldest.valid)
  val queue = register(0x30, "queue", "The state of the job and completion queues")
  queue.field(Bool(), RO, "No job can be submitted until a completion is popped")(SymbolName("full")) := isFull
  queue.field(Bool(), RO, "A job is queued or running")(SymbolName("busy")) := io.busy
  queue.field(Bool(), RO, "The completion registers are valid")(SymbolName("completed")) := oldest.valid
  word(0x34, "completion_status", RO, "How the oldest finished job ended") := oldest.status.asUInt.resized
  word(0x38, "completion_cycles", RO, "Its cycles, from its submission or the end of the job before") := oldest.cycles
  word(0x3c, "completion_command", RO, "The index of its failing command, or its number of commands") := oldest.command
  oldest.ready := flag(0x40, "completion_pop", "pop", W1P, "Write 1 to discard the oldest completion")

  io.interrupt := flag(0x44, "interrupt_enable", "enable", RW, "Interrupt while a completion waits") && oldest.valid
  flag(0x48, "interrupt_level", "level", RO, "The interrupt line") := io.interrupt

  /** A read's address is here a cycle before the map answers it, so the counters take no place on the map's path. */
  val chosenCounter = Reg(UInt(32 bits))
  val totals = Seq(
    ("busy_cycles", "Cycles with a job queued or running", io.job.valid.asBits),
    ("core_cycles", "Cycles from a core's first decode to its last write, over all cores", io.activity.runningCores),
    ("multiplier_slots", "Multiplier passes: one for a mac and two more for a reduction", io.activity.multiplying),
    ("instructions", "Arithmetic instructions issued", io.activity.issuing),
    ("read_beats", "Beats read from DDR, commands included", io.activity.readBeats),
    ("write_beats", "Beats written to DDR", io.activity.writeBeats)
  ).zipWithIndex.map { case ((name, doc, events), index) =>
    val total = Reg(UInt(64 bits)).init(0).setName(name)
    total := total + RegNext(CountOne(events)).init(0)
    word(0x80 + 8 * index, s"${name}_low", RO, s"$doc (low word)") := chosenCounter
    word(0x84 + 8 * index, s"${name}_high", RO, s"$doc (high word)") := chosenCounter
    total
  }
  private val halves = Vec(totals.flatMap(_.subdivideIn(32 bits)))
  chosenCounter := halves(port.io.inner.ar.addr.above(2).resize(log2Up(halves.size)))
}

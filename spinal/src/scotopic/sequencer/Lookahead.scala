package scotopic.sequencer

import scotopic.dma.Extent
import scotopic.isa.{Config, Isa}
import spinal.core._
import spinal.lib._

/** Holds the commands that wait for their turn, and starts their reads from DDR meanwhile.
  *
  * The ports keep no order among each other. So a copy does not enter while an earlier one is yet to write any of its
  * beats. [[Sequencer]] keeps a write from overtaking a read.
  */
class Lookahead(config: Config) extends Component {
  val io = new Bundle {

    /** With a free cycle after each. */
    val decoded = slave(Stream(Command(config)))
    val commands = master(Stream(Command(config)))
    val reads = master(Stream(Extent(Isa.copy("length").width)))

    /** The oldest write is in DDR. */
    val written = in(Bool())

    /** Without it, commands are thrown away and their writes forgotten. */
    val enable = in(Bool())
    val busy = out(Bool())
  }

  private val command = io.decoded

  val writes = Vec(Reg(Span()), Isa.pendingWrites)
  val pending = Reg(Bits(Isa.pendingWrites bits))
  val oldest, next = Reg(UInt(log2Up(Isa.pendingWrites) bits))

  /** A command is compared in its first cycle, and in every later one. */
  val isClear = RegNext(
    command.isStall && !writes.zip(pending.asBools).map { case (write, is) => is && write.overlaps(command.span) }.orR
  ).init(False)

  val queue = StreamFifo(Command(config), Isa.lookahead)
  val mayEnter = Mux(command.readsDdr, isClear && io.reads.ready, !command.writesDdr || (isClear && !pending(next)))
  queue.io.push.valid := io.enable && command.valid && mayEnter
  queue.io.push.payload := command.payload
  command.ready := queue.io.push.fire || !io.enable

  io.reads.valid := queue.io.push.fire && command.readsDdr
  io.reads.first := command.span.first
  io.reads.more := command.copy.more
  io.reads.isNarrow := command.copy.isTo("program")

  when(io.written) {
    pending(oldest) := False
    oldest := oldest + 1
  }
  when(!pending(next))(writes(next) := command.span)
  when(queue.io.push.fire && command.writesDdr) {
    pending(next) := True
    next := next + 1
  }
  when(!io.enable) {
    pending := 0
    oldest := 0
    next := 0
  }

  io.commands << queue.io.pop
  io.busy := queue.io.occupancy =/= 0
}

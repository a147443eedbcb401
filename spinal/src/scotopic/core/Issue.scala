package scotopic.core

import scotopic.arithmetic.Timeline
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

object Issue {

  /** The queue's memory, then its head register. */
  val decodeToIssue: Int = 2
  val issueToRefill: Int = 1
}

/** Queues decoded instructions and issues them in order, by the rules of docs/microcode.md. It sees no data. */
class Issue(stages: Stages) extends Component {
  import stages._

  val io = new Bundle {
    val decoded = slave(Flow(Decoded()))
    val hasRoom = out(Bool())

    /** The oldest instruction. It is valid in the cycle in which it issues. */
    val issued = master(Flow(Decoded()))

    /** An instruction waits or issues, so the operand addresses mean something. */
    val reading = out(Bool())

    /** Where the modular adder's result goes in this cycle. */
    val write = master(Flow(UInt(Isa.dataAddressBits bits)))
    val busy = out(Bool())

    /** A result will be written [[Core.fillNotice]] cycles from now. */
    val writeDue = out(Bool())

    /** An addition issued now would reach the modular adder together with an earlier `mac`. */
    val adderTaken = out(Bool())
  }

  val issues = Bool()
  val head = Reg(Decoded())
  val headValid = RegInit(False)
  val headLeaves = issues || !headValid

  val queue = new Area {
    val entries = Mem(Decoded(), Isa.issueQueue)
    val pushed, popped = Reg(UInt(log2Up(Isa.issueQueue) bits)).init(0)

    /** The head counts too, so the memory never fills and equal pointers mean that it is empty. */
    val held = Reg(UInt(log2Up(Isa.issueQueue + 1) bits)).init(0)
    when(io.decoded.valid =/= issues)(held := Mux(issues, held - 1, held + 1))

    entries.write(pushed, io.decoded.payload, io.decoded.valid)
    when(io.decoded.valid)(pushed := pushed + 1)
    val next = entries.readAsync(popped, writeFirst)
    val hasNext = pushed =/= popped
    when(headLeaves)(headValid := hasNext)
    when(headLeaves && hasNext) {
      head := next
      popped := popped + 1
    }
  }

  /** The writes in flight, one in each bit of a line, and the oldest at the top. */
  val scoreboard = new Area {
    private val length = WriteLine.length(stages)
    val pending = Reg(Bits(length bits)).init(0)
    val adderTaken = pending(WriteLine.addEntry(stages) - 1)
    private val advanced = WriteLine.advanced(stages, adderTaken) _

    private val macWrites = head.isMac && !head.finishes("keep")
    private val addWrites = !head.isMac && !head.isIndex
    pending := advanced(pending, issues && macWrites, issues && addWrites)

    /** Plane k holds bit k of each write's address. */
    val planes = Vec(Reg(Bits(length bits)), Isa.dataAddressBits)
    planes.zip(head.dst.asBools).foreach { case (plane, bit) => plane := advanced(plane, bit, bit) }

    private def writesTo(address: UInt): Bits =
      planes.zip(address.asBools).map { case (plane, bit) => Mux(bit, plane, ~plane) }.reduceBalancedTree(_ & _)

    /** The writes that the head waits for. Nothing issues past the head, so they are all known when it is loaded. */
    val awaited = Reg(Bits(length bits))
    private val next = queue.next
    when(headLeaves) {
      val earlier = pending & (writesTo(next.a) | writesTo(next.b) | writesTo(next.dst).andMask(!next.isMac))
      val onHead = headValid && (next.a === head.dst || next.b === head.dst || (next.dst === head.dst && !next.isMac))
      awaited := advanced(earlier, onHead && macWrites, onHead && addWrites)
    } otherwise {
      awaited := awaited |<< 1
    }

    require(length - 1 - Core.fillNotice >= WriteLine.addEntry(stages), "an addition would be announced too late")
    io.writeDue := pending(length - 1 - Core.fillNotice)
    io.write.valid := pending.msb
    io.write.payload := Cat(planes.map(_.msb)).asUInt
  }

  val reduced = new Timeline(issues && head.finishes("reduce"), productSlot)
  val shifted = new Timeline(issues && head.finishes("shift"), 1)
  val multiplierTaken = reduced(quotientSlot) || reduced(productSlot) || shifted(1) ||
    (head.finishes("reduce") && reduced(productSlot - quotientSlot))
  val indexed = new Timeline(issues && head.isIndex, indexLatency - 1)
  issues := headValid && !indexed.past.orR &&
    !Mux(head.isMac, multiplierTaken, scoreboard.adderTaken) && !scoreboard.awaited.orR

  io.issued.valid := issues
  io.issued.payload := head
  io.reading := headValid
  io.adderTaken := scoreboard.adderTaken
  io.hasRoom := queue.held =/= Isa.issueQueue
  io.busy := queue.held =/= 0 || scoreboard.pending.orR
}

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
  }

  val issues = Bool()
  val head = Reg(Decoded())
  val headValid = RegInit(False)

  val queue = new Area {
    val entries = Mem(Decoded(), Isa.issueQueue)
    val pushed, popped = Reg(UInt(log2Up(Isa.issueQueue) bits)).init(0)

    /** The head counts too, so the memory never fills and equal pointers mean that it is empty. */
    val held = Reg(UInt(log2Up(Isa.issueQueue + 1) bits)).init(0)
    when(io.decoded.valid =/= issues)(held := Mux(issues, held - 1, held + 1))

    entries.write(pushed, io.decoded.payload, io.decoded.valid)
    when(io.decoded.valid)(pushed := pushed + 1)
    when(issues || !headValid) {
      headValid := pushed =/= popped
      when(pushed =/= popped) {
        head := entries.readAsync(popped, writeFirst)
        popped := popped + 1
      }
    }
  }

  /** The writes in flight, oldest in the top bit. Plane k holds bit k of each one's address. */
  val scoreboard = new Area {
    private val length = macLatency - 1
    private val addEntry = macLatency - addLatency
    val pending = Reg(Bits(length bits)).init(0)
    val planes = Vec(Reg(Bits(length bits)), Isa.dataAddressBits)

    /** An addition issued now would reach the modular adder together with an earlier `mac`. */
    val adderTaken = pending(addEntry - 1)

    private def advance(line: Bits, fromMac: Bool, fromAdd: Bool): Unit = {
      val entering = Mux(adderTaken, line(addEntry - 1), fromAdd)
      line := line(length - 2 downto addEntry) ## entering ## line(addEntry - 2 downto 0) ## fromMac
    }
    advance(pending, issues && head.isMac && !head.finishes("keep"), issues && !head.isMac)
    planes.zip(head.dst.asBools).foreach { case (plane, bit) => advance(plane, bit, bit) }

    def awaits(address: UInt): Bool = {
      val equalBits = planes.zip(address.asBools).map { case (plane, bit) => Mux(bit, plane, ~plane) }
      (pending +: equalBits).reduceBalancedTree(_ & _).orR
    }

    io.write.valid := pending.msb
    io.write.payload := Cat(planes.map(_.msb)).asUInt
  }

  val reduced = new Timeline(issues && head.finishes("reduce"), productSlot)
  val shifted = new Timeline(issues && head.finishes("shift"), 1)
  val multiplierTaken = reduced(quotientSlot) || reduced(productSlot) || shifted(1) ||
    (head.finishes("reduce") && reduced(productSlot - quotientSlot))
  val unitFree = Mux(head.isMac, !multiplierTaken, !scoreboard.adderTaken && !scoreboard.awaits(head.dst))
  issues := headValid && unitFree && !scoreboard.awaits(head.a) && !scoreboard.awaits(head.b)

  io.issued.valid := issues
  io.issued.payload := head
  io.reading := headValid
  io.hasRoom := queue.held =/= Isa.issueQueue
  io.busy := queue.held =/= 0 || scoreboard.pending.orR
}

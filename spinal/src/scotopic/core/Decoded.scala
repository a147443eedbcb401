package scotopic.core

import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

/** An instruction for the datapath, whose operands are resolved to addresses. */
case class Decoded() extends Bundle {
  val isMac = Bool()

  /** A `sub`, or a `mac` with a negative scale. */
  val negate = Bool()
  val scale = UInt(Isa.scaleBits bits)
  val finish = Bits(Isa.finish.width bits)
  val dst, a, b = UInt(Isa.dataAddressBits bits)

  /** An `index` issues as an addition that writes nothing. All three addresses are its word's, and `scale` has its lane. */
  val isIndex = Bool()

  /** Whether the secret offset moves each operand. */
  val movesDst, movesA, movesB = Bool()

  def finishes(name: String): Bool = isMac && finish === Isa.finish(name)
}

/** The fields of a call instruction. */
case class Call() extends Bundle {
  val target = UInt(Isa.call("target").width bits)
  val count = UInt(Isa.call("count").width bits)
  val offsets = Vec(UInt(Isa.dataAddressBits bits), Call.bases.size)
}

object Call {
  val bases: Seq[String] = Seq("x", "y", "z")

  def isLegal(instruction: Bits): Bool = Isa.call.matches(instruction) && Isa.call("count").of(instruction) =/= 0

  def of(instruction: Bits): Call = {
    val call = Call()
    call.target := Isa.call("target").of(instruction).asUInt
    call.count := Isa.call("count").of(instruction).asUInt
    call.offsets := Vec(bases.map(base => Isa.operandOffset.of(Isa.call(base).of(instruction)).asUInt))
    call
  }
}

/** What an instruction is, by its opcode alone. An `index` counts as arithmetic. */
case class Kind() extends Bundle {
  val isArithmetic, isIndex, isCall, isReturn = Bool()
}

object Kind {
  private val operations = Seq(Isa.mac, Isa.add, Isa.sub, Isa.index, Isa.call, Isa.ret)

  def of(instruction: Bits): Kind = {
    val kind = Kind()
    kind.isArithmetic := Seq(Isa.mac, Isa.add, Isa.sub, Isa.index).map(_.selectedBy(instruction)).orR
    kind.isIndex := Isa.index.selectedBy(instruction)
    kind.isCall := Isa.call.selectedBy(instruction)
    kind.isReturn := Isa.ret.selectedBy(instruction)
    kind
  }

  /** A legal instruction has one of these bits set, and none of its `flaws`. */
  def matches(instruction: Bits): Bits = operations.map(_.selectedBy(instruction)).asBits()

  /** Each looks at few bits, since the program memory's word comes late in its cycle. */
  def flaws(instruction: Bits): Bits = {
    val keeps = Isa.mac.selectedBy(instruction) && Isa.mac("finish").of(instruction) === Isa.finish("keep")
    val neverRuns = Isa.call.selectedBy(instruction) && Isa.call("count").of(instruction) === 0
    val strays = for {
      operation <- operations
      group <- operation.reservedIn(instruction).grouped(12)
    } yield operation.selectedBy(instruction) && group.orR
    Cat(strays.asBits(), keeps && Isa.mac("dst").of(instruction) =/= 0, neverRuns)
  }
}

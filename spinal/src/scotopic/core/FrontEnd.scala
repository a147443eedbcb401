package scotopic.core

import scotopic.arithmetic.UIntSlices
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

object FrontEnd {

  /** The program memory, and a register that also holds what kind of instruction it is. */
  val fetchCycles: Int = 2
  val controlCycles: Int = fetchCycles + 1

  /** One more than an instruction's address needs, so that a fetch past the end shows. */
  private val pcBits = log2Up(Isa.programInstructions) + 1

  /** A call in progress. */
  case class Frame() extends Bundle {
    val bases = Vec(UInt(Isa.dataAddressBits bits), Call.bases.size)
    val entry = UInt(Isa.call("target").width bits)
    val resume = UInt(pcBits bits)
    val remaining = UInt(Isa.call("count").width bits)
  }
}

/** Fetches and decodes. It runs calls and returns itself, and hands on the rest with their operands resolved. */
class FrontEnd extends Component {
  import FrontEnd._

  val io = new Bundle {
    val load = slave(Flow(RowWrite(Isa.beatBits)))
    val run = slave(Flow(Call()))
    val abort = in(Bool())

    /** Offered only while `hasRoom`. */
    val decoded = master(Flow(Decoded()))
    val hasRoom = in(Bool())

    /** From the first decode until the last one has had its cycles. */
    val decoding = out(Bool())

    /** From the cycle after a run's start until it stops fetching. */
    val isActive = out(Bool())
    val badInstruction, callOverflow = out(Bool())
  }

  val program = Mem(Bits(Isa.beatBits bits), Isa.programRows)
  program.write(io.load.address.resized, io.load.row, io.load.valid)

  val active = RegInit(False)
  val pc = Reg(UInt(pcBits bits))
  val stalled = Bool()
  io.isActive := active
  io.decoding := Delay(active, fetchCycles, init = False)

  private val laneBits = log2Up(Isa.beatBits / Isa.instructionBits)
  val fetch = new Area {
    val fire = active && !stalled
    val valid = RegNextWhen(active, !stalled).init(False)
    val address = RegNextWhen(pc, fire)
    val row = program.readSync(pc.above(laneBits).resized, fire)
    val word = row.subdivideIn(Isa.instructionBits bits)(address.resize(laneBits))
    when(fire)(pc := pc + 1)
  }

  private def decoded[T <: Data](value: T): T = RegNextWhen(value, fetch.valid && !stalled)
  val valid = RegNextWhen(fetch.valid, !stalled).init(False)
  val address = decoded(fetch.address)
  val word = decoded(fetch.word)
  val matches = decoded(Kind.matches(fetch.word))
  val flaws = decoded(Kind.flaws(fetch.word))
  val isLegal = matches.orR && !flaws.orR && !address.msb
  val kind = decoded(Kind.of(fetch.word))

  val frame = Reg(Frame())
  val callers = Mem(Frame(), Isa.callDepth)
  val depth = Reg(UInt(log2Up(Isa.callDepth) bits))

  // Three adders resolve the operands of every instruction that has any.
  private val operandFields = Seq("dst", "a", "b").map(Isa.mac(_))
  require(Seq(Isa.add, Isa.sub).forall(operation => Seq("dst", "a", "b").map(operation(_)) == operandFields))
  require(Call.bases.map(Isa.call(_)) == operandFields)
  require(Isa.index("a") == Isa.mac("a") && Isa.index("lane").low == Isa.mac("scale").low)
  val operands = Vec(operandFields.map(_.of(word)).map { operand =>
    val bases = Call.bases.map(Isa.base.codes).zip(frame.bases) :+ (default -> U(0, Isa.dataAddressBits bits))
    Isa.operandBase.of(operand).muxList(bases) + Isa.operandOffset.of(operand).asUInt
  })

  private val isIndex = kind.isIndex
  val isCall = valid && kind.isCall
  val isReturn = valid && kind.isReturn

  // A fault stops the run a cycle late, so one more instruction may be decoded.
  io.badInstruction := RegNext(valid && !isLegal).init(False)
  io.callOverflow := RegNext(isCall && isLegal && depth === Isa.callDepth - 1).init(False)

  stalled := valid && kind.isArithmetic && !io.hasRoom
  io.decoded.valid := valid && isLegal && kind.isArithmetic && io.hasRoom
  io.decoded.isMac := Isa.mac.selectedBy(word)
  io.decoded.negate := Isa.sub.selectedBy(word) || Isa.mac("negate").of(word).asBool
  io.decoded.scale := Isa.mac("scale").of(word).asUInt
  io.decoded.finish := Isa.mac("finish").of(word)
  io.decoded.isIndex := isIndex
  io.decoded.dst := Mux(isIndex, operands(1), operands(0))
  io.decoded.a := operands(1)
  io.decoded.b := Mux(isIndex, operands(1), operands(2))

  /** The bases that the last `index` named. */
  val indexed = Reg(Bits(Call.bases.size bits))
  when(valid && io.hasRoom && isIndex)(indexed := Isa.index("bases").of(word))
  for ((moves, field) <- Seq(io.decoded.movesDst, io.decoded.movesA, io.decoded.movesB).zip(operandFields)) {
    val base = Isa.operandBase.of(field.of(word))
    moves := !isIndex && Call.bases.zip(indexed.asBools).map { case (name, is) => is && base === Isa.base(name) }.orR
  }

  private def enter(call: Call, bases: Vec[UInt]): Unit = {
    frame.bases := bases
    frame.entry := call.target
    frame.remaining := call.count
    pc := call.target.resized
  }

  callers.write(depth, frame, isCall)

  // Calls and returns are `controlCycles` apart, which leaves a cycle to prepare the next return.
  val caller = RegNext(callers.readAsync(depth - 1, writeFirst))
  val repeats = RegNext(frame.remaining =/= 1)
  val isOutermost = RegNext(depth === 0)

  when(isCall) {
    enter(Call.of(word), operands)
    frame.resume := address + 1
    depth := depth + 1
  }
  when(isReturn && repeats) {
    frame.bases.zip(Call.bases).foreach { case (base, name) => base := base + Isa.ret(name).of(word).asUInt }
    frame.remaining := frame.remaining - 1
    pc := frame.entry.resized
  }
  when(isReturn && !repeats) {
    frame := caller
    depth := depth - 1
    pc := frame.resume
  }

  val stops = io.abort || io.badInstruction || io.callOverflow || (isReturn && !repeats && isOutermost)
  active.clearWhen(stops)
  when(stops || isCall || isReturn) {
    fetch.valid := False
    valid := False
  }
  when(io.run.valid) {
    enter(io.run.payload, io.run.offsets)
    depth := 0
    indexed := 0
    active := True
  }
}

package scotopic.core

import scotopic.arithmetic._
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._

/** A core's arithmetic. [[Stages]] gives the cycle of each step, and [[Issue]] keeps instructions from colliding.
  *
  * One multiplier serves a product and both passes of a Montgomery reduction. One modular adder serves `add`, `sub`
  * and a reduction's last step, so every result leaves through it.
  */
class Datapath(stages: Stages) extends Component {
  import stages.{multiplier => plan, _}

  val io = new Bundle {
    val issued = slave(Flow(Decoded()))

    /** A run starts: its first `mac` finds T zero. */
    val start = in(Bool())

    /** Zeroes every register that holds data, and one more word of the ring. Only while nothing is in flight. */
    val scrub = in(Bool())

    /** The operands, in their stage. */
    val a, b = in(UInt(width bits))
    val modulus = in(UInt(width bits))

    /** 1/p mod R. */
    val inverse = in(UInt(radixBits bits))
    val result = out(UInt(width bits))
    val multiplying = out(Bool())
  }

  private def issuedWith(finish: String) = io.issued.valid && io.issued.finishes(finish)
  val mac = new Timeline(io.issued.valid && io.issued.isMac, productLow)
  val addition = new Timeline(io.issued.valid && !io.issued.isMac, operands)
  val negate = new Timeline(io.issued.negate, productLow)
  val shift = new Timeline(issuedWith("shift"), productLow)
  val reduce = new Timeline(issuedWith("reduce"), subtrahend)
  val write = new Timeline(mac(0) && !io.issued.finishes("keep"), subtrahend)
  val start = new Timeline(io.start, productLow)

  val multiplier = new Multiplier(plan)
  val scaler = new Scaler(width, Isa.scaleBits)
  val accumulator = new Accumulator(width, radixBits, width + Isa.guardBits)
  val adder = new ModularAdder(width)

  scaler.io.x := Delay(io.issued.scale, operands)
  scaler.io.y := io.b
  val Seq(heldA) = mac.stages(io.a, operands, scaled)

  // The multiplier takes only W bits of T mod R. The bits above them reach just the top bits of q.
  val sumTop = RegNextWhen(accumulator.io.low.above(width), reduce(sumLow))
  val topProduct = (sumTop * io.inverse.resize(Isa.scaleBits)).resize(Isa.scaleBits)
  val fixes = reduce.stages(topProduct, sumLow + 1, quotient)
  val q = (multiplier.io.low.above(width) + fixes.last) @@ multiplier.io.low.resize(width)

  val x = Reg(UInt(width bits))
  val y = Reg(UInt(radixBits bits))
  val passes = RegNext(mac(scaled - 1) || reduce(sumLow - 1) || reduce(quotient - 1)).init(False)
  when(passes) {
    x := Mux(reduce(sumLow), accumulator.io.low.resize(width), Mux(reduce(quotient), io.modulus, heldA))
    y := Mux(reduce(sumLow), io.inverse, Mux(reduce(quotient), q, scaler.io.z))
  }
  multiplier.io.x := x
  multiplier.io.y := y
  io.multiplying := RegNext(passes).init(False)

  private val step = productLow - 1
  accumulator.io.step.valid := mac(step)
  accumulator.io.step.negate := negate(step)
  accumulator.io.step.keep := !write(step)
  accumulator.io.step.shift := shift(step)
  accumulator.io.clear := start(step)
  accumulator.io.productLow := multiplier.io.low
  accumulator.io.productHigh := multiplier.io.high

  /** h for a reduction, or else T's low word. It waits for the subtrahend in a ring of LUT RAM. */
  val minuend = new Area {
    val lowWord = RegNextWhen(accumulator.io.low.resize(width), write(sumLow))
    val unlifted = RegNextWhen(Mux(reduce(sumHigh), accumulator.io.high.resize(width), lowWord), write(sumHigh))
    val lift = io.modulus & LimbMask(reduce(sumHigh) && accumulator.io.high.msb, width)
    val entering = RegNextWhen(CarrySelect.wrapping(unlifted, lift), write(sumHigh + 1))

    private val push = sumHigh + 2
    private val pointerBits = log2Up(subtrahend - push + 1)
    val ring = Mem(UInt(width bits), 1 << pointerBits)
    val pushed, popped = Reg(UInt(pointerBits bits)).init(0)
    val sweep = new Sweep(new Scrubber().of(io.scrub), pointerBits)
    ring.write(Mux(sweep.writes, sweep.address, pushed), entering, write(push) || sweep.writes)
    when(write(push))(pushed := pushed + 1)
    when(write(subtrahend - 1))(popped := popped + 1)
    val value = RegNextWhen(ring.readAsync(popped, writeFirst), write(subtrahend - 1))
  }

  adder.io.valid := addition(operands) || write(subtrahend)
  adder.io.subtract := write(subtrahend) || negate(operands)
  adder.io.a := Mux(write(subtrahend), minuend.value, io.a)
  adder.io.b := Mux(write(subtrahend), zeroUnless(reduce(subtrahend), multiplier.io.high), io.b)
  adder.io.modulus := io.modulus
  io.result := adder.io.result

  // The multiplier and the scaler have no enables, so zeros flush them.
  accumulator.io.scrub := io.scrub
  adder.io.scrub := io.scrub
  Scrub(io.scrub, x +: sumTop +: fixes: _*)
  Seq(heldA, y, minuend.lowWord, minuend.unlifted, minuend.entering, minuend.value).foreach(Scrub(io.scrub, _))
}

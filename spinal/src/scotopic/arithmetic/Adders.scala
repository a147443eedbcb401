package scotopic.arithmetic

import spinal.core._

/** a + b + carry. Each block adds with a carry and without, side by side, and the blocks below choose between them. */
class CarrySelect(bits: Int, blockBits: Int) extends Component {
  setDefinitionName(s"CarrySelect$bits")
  val io = new Bundle {
    val a, b = in(UInt(bits bits))
    val carry = in(Bool())
    val sum = out(UInt(bits + 1 bits))
  }

  private val blocks = Slice.cut(bits, blockBits).map { block =>
    val Seq(a, b) = Seq(io.a, io.b).map(_(block.low, block.bits bits))
    // Synthesis would make a + b + 1 of the first sum, and so put two chains in a row.
    (a +^ b, ((a @@ U(1, 1 bits)) +^ (b @@ U(1, 1 bits))).above(1))
  }

  // One more chain has a bit for each block. Below that stands a bit which passes the carry on, and shows its inverse.
  private val generates = Cat(blocks.map(_._1.msb ## False)).asUInt
  private val propagates = Cat(blocks.map(_._2.msb ## True)).asUInt
  private val chain = (generates +^ propagates) + io.carry.asUInt
  private val carries = blocks.indices.map(block => !chain(2 * block))
  private val sums = blocks.zip(carries).map { case ((without, withCarry), carry) =>
    Mux(carry, withCarry.dropHigh(1), without.dropHigh(1))
  }
  io.sum := (chain.msb ## Cat(sums)).asUInt
}

object CarrySelect {

  /** a + b + carry with one more bit, by the adder that suits the family. */
  def add(a: UInt, b: UInt, carry: Option[Bool] = None)(implicit family: Family): UInt =
    family.carryBlock.fold(carry.foldLeft(a +^ b)(_ + _.asUInt)) { blockBits =>
      val adder = new CarrySelect(a.getWidth.max(b.getWidth), blockBits)
      adder.io.a := a.resized
      adder.io.b := b.resized
      adder.io.carry := carry.getOrElse(False)
      adder.io.sum
    }

  /** The same without that bit. */
  def wrapping(a: UInt, b: UInt, carry: Option[Bool] = None)(implicit family: Family): UInt =
    if (family.carryBlock.isEmpty) carry.foldLeft(a + b)(_ + _.asUInt) else add(a, b, carry).dropHigh(1).asUInt
}

/** A full adder for each bit: a + b + c = sum + 2 * carries. */
class CarrySave(bits: Int) extends Component {
  setDefinitionName(s"CarrySave$bits")
  val io = new Bundle {
    val a, b, c = in(UInt(bits bits))
    val sum, carries = out(UInt(bits bits))
  }
  io.sum := io.a ^ io.b ^ io.c
  io.carries := io.a & io.b | io.a & io.c | io.b & io.c
}

object CarrySave {

  /** Two numbers of the same width, whose sum is congruent to a + b - c. */
  def subtract(addends: (UInt, UInt), c: UInt): (UInt, UInt) = {
    val adder = new CarrySave(addends._1.getWidth)
    adder.io.a := addends._1
    adder.io.b := addends._2.resized
    adder.io.c := ~c.resize(addends._1.getWidth)
    (adder.io.sum, (adder.io.carries.dropHigh(1) ## True).asUInt)
  }
}

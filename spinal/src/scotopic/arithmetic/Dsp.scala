package scotopic.arithmetic

import spinal.core._

object Dsp {

  /** The bits of the narrower factor, beside its sign. */
  val bBits: Int = 17

  /** What is added to the product, by its code in OPMODE. */
  sealed abstract class Addend(val code: Int)
  case object Zero extends Addend(0)
  case object C extends Addend(3)

  /** The result of the DSP below, less its low [[bBits]] bits. It needs no wire of the fabric. */
  case object Cascade extends Addend(5)
}

/** A DSP that gives a * b + an addend. `spinal/primitives` has its model. */
class Dsp(addend: Dsp.Addend, holdsProduct: Boolean, holdsSum: Boolean)(implicit family: Family) extends BlackBox {
  setDefinitionName(family.dsp)
  "A ACASC B BCASC C D AD OPMODE ALUMODE INMODE CARRYIN CARRYINSEL".split(' ').foreach(n => addGeneric(s"${n}REG", 0))
  addGeneric("MREG", holdsProduct.toInt)
  addGeneric("PREG", holdsSum.toInt)

  val CLK = in(Bool())
  val A = in(UInt(30 bits))
  val B = in(UInt(18 bits))
  val C, PCIN = in(UInt(48 bits)).default(0)
  val P, PCOUT = out(UInt(48 bits))

  // The X and Y multiplexers both take the product.
  val OPMODE = in(UInt(family.opmodeBits bits)).default(addend.code << 4 | 5)
  val ALUMODE = in(UInt(4 bits)).default(0)
  val INMODE = in(UInt(5 bits)).default(0)
  val CARRYINSEL = in(UInt(3 bits)).default(0)
  val CARRYIN, RSTM, RSTP = in(Bool()).default(False)
  val CEM, CEP = in(Bool()).default(True)
  mapCurrentClockDomain(CLK)
}

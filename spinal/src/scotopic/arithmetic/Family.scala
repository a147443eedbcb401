package scotopic.arithmetic

/** What arithmetic must know of the programmable logic that it is for.
  *
  * @param aBits
  *   of a DSP's wider factor, beside its sign
  * @param carryBlock
  *   the bits of a block of a [[CarrySelect]] adder, if a carry cannot pass a whole word in a cycle
  */
case class Family(dsp: String, aBits: Int, opmodeBits: Int, carryBlock: Option[Int])

object Family {
  val ultraScale: Family = Family("DSP48E2", aBits = 26, opmodeBits = 9, carryBlock = None)
  val series7: Family = Family("DSP48E1", aBits = 24, opmodeBits = 7, carryBlock = Some(20))

  /** By Yosys's names, as boards.toml has them. */
  val named: Map[String, Family] = Map("xcup" -> ultraScale, "xc7" -> series7)
}

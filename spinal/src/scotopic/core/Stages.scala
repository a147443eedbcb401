package scotopic.core

import scotopic.arithmetic.{Family, Karatsuba, ModularAdder, Plan, Scaler}
import scotopic.isa.Isa

/** The cycle, counted from an instruction's issue, in which each of its values stands in a register. */
case class Stages(width: Int)(implicit val family: Family) {
  val radixBits: Int = width + Isa.scaleBits
  val multiplier: Karatsuba = Plan(width, radixBits)

  /** The block RAMs' output registers. */
  val operands: Int = 2
  val scaled: Int = operands + Scaler.latency

  /** The multiplier's inputs, in the first pass. */
  val factors: Int = scaled + 1
  val productLow: Int = factors + multiplier.latency
  val sumLow: Int = productLow + 1
  val sumHigh: Int = sumLow + 1

  /** A reduction passes through the multiplier again as if it had issued this much later: for q, then for q * p. */
  val quotientSlot: Int = sumLow - scaled
  val quotient: Int = productLow + quotientSlot
  val productSlot: Int = quotient - scaled

  /** The high half of q * p, which the modular adder takes in place of an operand. */
  val subtrahend: Int = factors + productSlot + multiplier.latency + 1

  val macLatency: Int = subtrahend + ModularAdder.latency + 1
  val addLatency: Int = operands + ModularAdder.latency + 1
  val indexLatency: Int = operands + 1

  /** What the simulator must assume, under the names in isa.toml. */
  val timing: Map[String, Int] = Map(
    "mac_latency" -> macLatency,
    "add_latency" -> addLatency,
    "index_latency" -> indexLatency,
    "quotient_slot" -> quotientSlot,
    "product_slot" -> productSlot,
    "control_cycles" -> FrontEnd.controlCycles,
    "decode_to_issue" -> Issue.decodeToIssue,
    "issue_to_refill" -> Issue.issueToRefill
  )
  require(Isa.timing(width).forall(_ == timing), s"[timing.$width] in isa.toml differs from the RTL's $timing")
}

package scotopic.arithmetic

import spinal.core._
import spinal.lib._

/** An unsigned product in every cycle, `plan.latency` cycles after its factors. No register has an enable. */
class Product(plan: Plan)(implicit family: Family) extends Component {
  setDefinitionName(s"Product${plan.xBits}x${plan.yBits}")
  val io = new Bundle {
    val x = in(UInt(plan.xBits bits))
    val y = in(UInt(plan.yBits bits))
    val z = out(UInt(plan.xBits + plan.yBits bits))
  }

  val product = plan match {
    case tiling: Tiling => new Tiles(tiling, RegNext(io.x), RegNext(io.y)).product
    case karatsuba: Karatsuba =>
      val halves = new Halves(karatsuba, io.x, io.y).setName("halves")
      CarrySelect.wrapping(halves.outer, halves.cross) @@ halves.lowest
  }
  io.z := RegNext(product)
}

/** One level of Karatsuba: x * y = (outer + cross) * 2^split + lowest, a cycle before the plan's latency is over.
  *
  * That sum has as many bits as `outer`.
  */
class Halves(plan: Karatsuba, x: UInt, y: UInt)(implicit family: Family) extends Area {
  private def product(part: Plan, x: UInt, y: UInt): UInt = {
    val product = new Product(part)
    product.io.x := x
    product.io.y := y
    Delay(product.io.z, plan.latency - 1 - part.latency)
  }

  val (x0, x1) = (x.resize(plan.split), x.above(plan.split))
  val (y0, y1) = (y.resize(plan.split), y.above(plan.split))
  val z0 = product(plan.bottom, x0, y0)
  val z2 = product(plan.top, x1, y1)
  val z1 = product(plan.middle, x0 +^ x1, y0 +^ y1)

  val lowest = z0.resize(plan.split)
  private val ends = z2 @@ z0.above(plan.split)

  // Carry chains in a row overlap, and carry-select adders do not.
  val (outer, cross) =
    if (family.carryBlock.isEmpty) (ends, (z1 - (z0 +^ z2)).resize(plan.xBits.max(plan.yBits) + 1))
    else Seq(z0, z2).foldLeft((ends, z1))(CarrySave.subtract)
}

package scotopic.arithmetic

import spinal.core._
import spinal.lib._

/** An unsigned product in every cycle, `plan.latency` cycles after its factors. No register has an enable. */
class Product(plan: Plan) extends Component {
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
      (halves.outer.above(karatsuba.split) + halves.cross) @@ halves.outer.resize(karatsuba.split)
  }
  io.z := RegNext(product)
}

/** One level of Karatsuba: x * y = outer + cross * 2^split, a cycle before the plan's latency is over. */
class Halves(plan: Karatsuba, x: UInt, y: UInt) extends Area {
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

  val outer = z2 @@ z0
  val cross = (z1 - (z0 +^ z2)).resize(plan.xBits.max(plan.yBits) + 1)
}

package scotopic.arithmetic

import scotopic.BlockTest
import spinal.core.sim._

class MultiplierTest extends BlockTest {
  test("each width gets the levels of Karatsuba that take the fewest DSPs") {
    assertEquals(
      Seq(256, 384).map(bits => Plan(bits, bits + 7)).map(plan => (plan.levels, plan.dsps)),
      Seq((2, 99), (3, 161))
    )
  }

  for ((name, own) <- Family.named) test(s"a plan that no fabric has gives a product in every cycle too, on $name") {
    val plan = Karatsuba(171, 180, levels = 2)(own)
    simulate(new Multiplier(plan)(own)) { multiplier =>
      val cases = Seq.fill(500)((operand(plan.xBits), operand(plan.yBits)))
      val (lows, highs) = pipeline(multiplier, cases :+ cases.last, plan.latency) { case (x, y) =>
        multiplier.io.x #= x
        multiplier.io.y #= y
      }((multiplier.io.low.toBigInt, multiplier.io.high.toBigInt)).unzip
      val products = lows.zip(highs.tail).map { case (low, high) => (high << plan.yBits) + low }
      assertEquals(products, cases.map { case (x, y) => x * y })
    }
  }
}

package scotopic.arithmetic

import scotopic.BlockTest
import spinal.core.sim._

class MultiplierTest extends BlockTest {
  for (shape <- Seq(MultiplierShape(256, 263), MultiplierShape(384, 391)))
    test(s"$shape gives a product in every cycle, with its high half a cycle late") {
      simulate(new Multiplier(shape)) { multiplier =>
        val cases = Seq.fill(500)((operand(shape.xBits), operand(shape.yBits)))
        multiplier.io.valid #= true
        val (lows, highs) = pipeline(multiplier, cases :+ cases.last, shape.lowLatency) { case (x, y) =>
          multiplier.io.x #= x
          multiplier.io.y #= y
        }((multiplier.io.low.toBigInt, multiplier.io.high.toBigInt)).unzip
        val products = lows.zip(highs.tail).map { case (low, high) => (high << shape.yBits) + low }
        assertEquals(products, cases.map { case (x, y) => x * y })
      }
    }
}

package scotopic.arithmetic

import scotopic.BlockTest
import spinal.core.sim._

class AccumulatorTest extends BlockTest {
  private val (wordBits, lowBits, highBits) = (16, 23, 24)

  private case class Step(product: BigInt, negate: Boolean, finish: String)

  test("it holds the signed sum of its products, which each step keeps, shifts or clears") {
    simulate(new Accumulator(wordBits, lowBits, highBits)) { accumulator =>
      import accumulator.io
      val finishes = Seq("keep", "keep", "shift", "clear")
      val steps = Seq.fill(1000)(Step(operand(wordBits + lowBits), random.nextBoolean(), finishes(random.nextInt(4))))
      // A step that shifts needs the next cycle free.
      val cycles = steps.flatMap(step => Some(step) +: Option.when(step.finish == "shift")(None).toSeq)
      val idle = Seq.fill(2)(None)
      io.step.valid #= false
      io.scrub #= false
      io.clear #= true
      accumulator.clockDomain.waitSampling(4)
      io.clear #= false
      val (lows, highs) = pipeline(accumulator, (idle ++ cycles ++ idle ++ idle).sliding(3).toSeq, 2) { window =>
        io.step.valid #= window(2).isDefined
        window(2).foreach { step =>
          io.step.negate #= step.negate
          io.step.keep #= step.finish == "keep"
          io.step.shift #= step.finish == "shift"
        }
        window(1).foreach(io.productLow #= _.product.mod(BigInt(1) << lowBits))
        window(0).foreach(io.productHigh #= _.product >> lowBits)
      }((io.low.toBigInt, io.high.toBigInt)).unzip

      var sum = BigInt(0)
      for (((Some(step), low), high) <- cycles.zip(lows).zip(highs.tail)) {
        sum += (if (step.negate) -step.product else step.product)
        assertEquals((high << lowBits) + low, sum.mod(BigInt(1) << (lowBits + highBits)))
        sum = Map("keep" -> sum, "shift" -> (sum >> wordBits), "clear" -> BigInt(0))(step.finish)
      }
    }
  }
}

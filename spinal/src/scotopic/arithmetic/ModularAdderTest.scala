package scotopic.arithmetic

import scotopic.BlockTest
import spinal.core.sim._

class ModularAdderTest extends BlockTest {
  test("sums and differences of residues are residues, even for a modulus that fills the word") {
    simulate(new ModularAdder(256)) { adder =>
      for (p <- Seq(BigInt(3), BigInt(254, random).setBit(0), (BigInt(1) << 256) - 1)) {
        def residue = (operand(256) - 1).mod(p)
        val cases = Seq.fill(300)((residue, residue, random.nextBoolean()))
        adder.io.valid #= true
        adder.io.scrub #= false
        adder.io.modulus #= p
        val results = pipeline(adder, cases, ModularAdder.latency) { case (a, b, subtract) =>
          adder.io.a #= a
          adder.io.b #= b
          adder.io.subtract #= subtract
        }(adder.io.result.toBigInt)
        assertEquals(results, cases.map { case (a, b, subtract) => (if (subtract) a - b else a + b).mod(p) })
      }
    }
  }
}

package scotopic.sequencer

import scotopic.BlockTest
import spinal.core.sim._

class BurstsTest extends BlockTest {
  test("bursts cover an extent in order, and are cut at each boundary and nowhere else") {
    simulate(new Bursts(16)) { bursts =>
      import bursts.io
      io.cancel #= false
      io.extent.valid #= false
      bursts.clockDomain.waitSampling()
      for (_ <- 1 to 300) {
        val (first, beats) = (random.nextInt(1000), 1 + random.nextInt(70))
        io.extent.first #= first
        io.extent.more #= beats - 1
        io.extent.valid #= true
        bursts.clockDomain.waitSampling()
        io.extent.valid #= false
        val offered = (1 to 80).flatMap { _ =>
          io.burst.ready #= random.nextBoolean()
          bursts.clockDomain.waitSampling()
          val start = io.burst.first.toLong.toInt
          Option
            .when(io.burst.valid.toBoolean && io.burst.ready.toBoolean)((start to start + io.burst.more.toInt).toList)
        }
        assertEquals(offered.toList, (first until first + beats).toList.groupBy(_ / 16).toList.sortBy(_._1).map(_._2))
      }
    }
  }
}

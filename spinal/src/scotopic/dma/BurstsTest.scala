package scotopic.dma

import scotopic.BlockTest
import spinal.core.sim._

class BurstsTest extends BlockTest {
  test("bursts cover their beats in order, and are cut at a page's end and nowhere else") {
    simulate(new Bursts) { bursts =>
      import bursts.io
      io.beats.valid #= false
      bursts.clockDomain.waitSampling()

      for (_ <- 1 to 300) {
        val (first, beats) = (random.nextInt(1000), 1 + random.nextInt(Dma.pageBeats))
        io.beats.first #= first
        io.beats.more #= beats - 1
        io.beats.valid #= true
        bursts.clockDomain.waitSampling()
        io.beats.valid #= false

        val offered = (1 to 40).flatMap { _ =>
          io.burst.ready #= random.nextBoolean()
          bursts.clockDomain.waitSampling()
          val start = io.burst.first.toLong.toInt
          Option
            .when(io.burst.valid.toBoolean && io.burst.ready.toBoolean)((start to start + io.burst.more.toInt).toList)
        }
        val pages = (first until first + beats).toList.groupBy(_ / Dma.pageBeats)
        assertEquals(offered.toList, pages.toList.sortBy(_._1).map(_._2))
      }
    }
  }
}

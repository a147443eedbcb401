package scotopic.core

import spinal.core._

object Cluster {

  /** The most cores that share one set of registers on the way to and from the sequencer. */
  val size: Int = 4

  /** Cycles from a read request to its row. */
  val readLatency: Int = Core.readLatency + 2
}

/** Neighbouring cores behind one register stage, so that no signal crosses the chip or fans out widely in a cycle. */
class Cluster(width: Int, count: Int) extends Component {
  val io = new Bundle {
    val requests = in(Requests(width, count))
    val reports = out(Reports(width, count))
  }

  val requests = io.requests.staged
  val coreReset = RegNext(clockDomain.isResetActive)
  val cores = clockDomain.copy(reset = coreReset)(Seq.fill(count)(new Core(width)))
  for ((core, index) <- cores.zipWithIndex) {
    core.addAttribute("keep_hierarchy", "yes")
    core.io.requests := requests.slice(index, 1)
  }
  io.reports := Reports.merge(cores.map(_.io.reports)).staged
}

package scotopic.core

import scotopic.arithmetic.Family
import spinal.core._

object Cluster {

  /** The most cores that share one set of registers on the way to and from the sequencer. */
  val size: Int = 4

  /** Cycles from a read request to its row. */
  val readLatency: Int = Core.readLatency + 2
}

/** Neighbouring cores behind one register stage, so that no signal crosses the chip or fans out widely in a cycle. */
class Cluster(width: Int, count: Int)(implicit family: Family) extends Component {
  val io = new Bundle {
    val requests = in(Requests(width, count))
    val reports = out(Reports(width, count))
  }

  val requests = io.requests.staged
  val coreReset = RegNext(clockDomain.isResetActive)
  val cores = Seq.tabulate(count) { index =>
    val (own, doze) = (requests.slice(index, 1), new Doze)
    val core =
      clockDomain.copy(clock = doze.coreClock, reset = coreReset).setSynchronousWith(clockDomain)(new Core(width))
    core.addAttribute("keep_hierarchy", "yes")
    core.io.requests := own
    doze.clock := clockDomain.readClockWire
    doze.awake := coreReset || own.isActive || core.io.reports.events(0).running
    core
  }
  io.reports := Reports.merge(cores.map(_.io.reports)).staged
}

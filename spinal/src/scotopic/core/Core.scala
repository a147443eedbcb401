package scotopic.core

import scotopic.arithmetic.{Family, Timeline}
import scotopic.isa.Isa
import spinal.core._

object Core {

  /** Cycles from a read request to its row: the input register, the block RAM and its output register. */
  val readLatency: Int = 3

  /** Cycles from a report to the write of a row that was sent because of it: the cluster's register, the mover's, the
    * cluster's again, and the core's.
    */
  val fillNotice: Int = 4
}

/** One microprogrammed core with its memories. Every port is registered. */
class Core(width: Int)(implicit family: Family) extends Component {
  val io = new Bundle {
    val requests = in(Requests(width, 1))
    val reports = out(Reports(width, 1))
  }

  private val stages = Stages(width)
  val requests = io.requests.staged
  val frontEnd = new FrontEnd
  val issue = new Issue(stages)
  // Mapped on its own, it is made as shallow as it can be, and not just as shallow as a carry chain.
  issue.addAttribute("keep_hierarchy", "yes")
  val index = new Index(stages)
  val datapath = new Datapath(stages)

  private val loaded = requests.write.message.content
  private def loads(space: String) = requests.write.to.lsb && requests.write.message.space === Isa.space(space)

  frontEnd.io.load.valid := loads("program")
  frontEnd.io.load.address := loaded.address
  frontEnd.io.load.row := loaded.row.takeHigh(Isa.beatBits)
  frontEnd.io.run.valid := requests.run.to.lsb
  frontEnd.io.run.payload := requests.run.message
  frontEnd.io.abort := requests.abort
  frontEnd.io.hasRoom := issue.io.hasRoom
  issue.io.decoded << frontEnd.io.decoded

  val modulus = Vec(Seq(width, width, Isa.scaleBits).zipWithIndex.map { case (bits, row) =>
    RegNextWhen(
      loaded.row.asUInt.resize(bits),
      loads("modulus") && loaded.address.resize(log2Up(Isa.modulusRows)) === row
    )
  })

  /** A row for an idle core also clears its pipelines, so a wipe of the data memory leaves nothing behind. */
  val scrub = new Timeline(loads("data") && !frontEnd.io.isActive && !issue.io.busy, 2)

  /** Two copies of the data memory give two read ports. */
  val data = new Area {
    val writes = issue.io.write.valid || loads("data")
    val resultAddress = issue.io.write.payload + index.io.write
    val writeAddress = Mux(issue.io.write.valid, resultAddress, loaded.address.resize(Isa.dataAddressBits))
    val writeWord = Mux(issue.io.write.valid, datapath.io.result, loaded.row.asUInt)
    val exported = new Timeline(requests.read.to.lsb, stages.operands)
    val issued = new Timeline(issue.io.issued.valid, 1)

    // A scrub reads some word after each row. By a wipe's last row, that is zero.
    val reads = issue.io.reading || exported(0) || scrub(1)
    val takes = issued(1) || exported(1) || scrub(2)

    class Copy(address: UInt) extends Area {
      val words = Mem(UInt(width bits), Isa.dataWords)
      words.write(writeAddress, writeWord, writes)
      val word = RegNextWhen(words.readSync(address, reads), takes)
    }
    val a = new Copy(Mux(exported(0), requests.read.message, issue.io.issued.a + index.io.a))
    val b = new Copy(issue.io.issued.b + index.io.b)
  }

  datapath.io.issued << issue.io.issued
  datapath.io.start := requests.run.to.lsb
  datapath.io.scrub := scrub(1)
  datapath.io.a := data.a.word
  datapath.io.b := data.b.word
  datapath.io.modulus := modulus(0)
  datapath.io.inverse := modulus(2) @@ modulus(1)

  val events = CoreEvents()
  events.running := frontEnd.io.decoding || issue.io.busy
  events.finished := events.running.fall(False)
  events.badInstruction := frontEnd.io.badInstruction
  events.callOverflow := frontEnd.io.callOverflow
  events.multiplying := datapath.io.multiplying
  events.issuing := issue.io.issued.valid
  index.io.issued << issue.io.issued
  index.io.adderTaken := issue.io.adderTaken
  index.io.running := events.running
  index.io.lanes := Vec.tabulate(Isa.lanes)(lane => data.a.word(lane * Isa.laneBits, Isa.dataAddressBits bits))

  io.reports.events(0) := RegNext(events).init(events.getZero)
  io.reports.writeDue := issue.io.writeDue.asBits
  io.reports.row.valid := data.exported(stages.operands)
  io.reports.row.payload := data.a.word.asBits
}

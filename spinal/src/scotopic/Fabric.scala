package scotopic

import scotopic.arithmetic.Family
import scotopic.core.{Cluster, Reports}
import scotopic.dma.{Dma, Funnel}
import scotopic.isa.{Config, Isa}
import scotopic.registers.Registers
import scotopic.sequencer.Sequencer
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.{Axi4, Axi4ReadOnly, Axi4SpecRenamer}
import spinal.lib.bus.amba4.axilite.{AxiLite4, AxiLite4SpecRenamer}

/** The whole programmable logic, in one clock domain. Hold `aresetn` low for at least 16 cycles. */
class Fabric(config: Config) extends Component {
  private implicit val family: Family = Family.named(config.family)
  private val isFunnelled = config.portBits < Isa.beatBits

  val io = new Bundle {
    val aclk, aresetn = in(Bool())

    /** The rate of `aclk`, which whatever makes that clock ties to a constant. The firmware's deadlines follow it. */
    val megahertz = in(UInt(Registers.megahertzBits bits))
    val s_axi = slave(AxiLite4(Registers.axi))
    val m_axi_commands = !isFunnelled generate master(Axi4ReadOnly(Dma.axi))
    val m_axi_data = !isFunnelled generate Vec(master(Axi4(Dma.axi)), Isa.dataPorts)
    val m_axi_ddr = isFunnelled generate master(Axi4(Funnel.axi))
    val irq = out(Bool())

    /** A job is queued or running. */
    val busy = out(Bool())
  }
  noIoPrefix()
  AxiLite4SpecRenamer(io.s_axi)
  if (isFunnelled) Axi4SpecRenamer(io.m_axi_ddr)
  else {
    Axi4SpecRenamer(io.m_axi_commands)
    io.m_axi_data.foreach(Axi4SpecRenamer(_))
  }

  val reset = ClockDomain(io.aclk)(RegNext(!io.aresetn))
  val logic = new ClockingArea(ClockDomain(io.aclk, reset, config = ClockDomainConfig(resetKind = SYNC))) {
    val registers = new Registers(config)
    val sequencer = new Sequencer(config)
    registers.io.bus << io.s_axi
    registers.io.megahertz := io.megahertz
    val funnel = isFunnelled generate new Funnel
    if (isFunnelled) io.m_axi_ddr <> funnel.io.ddr
    (if (isFunnelled) funnel.io.commands else io.m_axi_commands) << sequencer.io.commands
    (if (isFunnelled) funnel.io.data else io.m_axi_data).zip(sequencer.io.data).foreach { case (outer, inner) =>
      outer << inner
    }
    sequencer.io.window := registers.io.window
    sequencer.io.job << registers.io.job
    registers.io.completion << sequencer.io.completion
    registers.io.activity := sequencer.io.activity
    io.irq := RegNext(registers.io.interrupt).init(False)
    io.busy := RegNext(registers.io.busy).init(False)

    val clusters = (0 until config.cores).grouped(Cluster.size).toSeq.map { members =>
      val cluster = new Cluster(config.width, members.size)
      // Synthesis would otherwise merge the clusters' equal registers, which exist to split the fan-out.
      cluster.addAttribute("keep_hierarchy", "yes")
      cluster.io.requests := sequencer.io.requests.slice(members.head, members.size)
      cluster
    }
    sequencer.io.reports := Reports.merge(clusters.map(_.io.reports))
  }.setName("")
}

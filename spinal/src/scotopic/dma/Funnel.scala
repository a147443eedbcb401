package scotopic.dma

import scotopic.isa.Isa
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.{Axi4, Axi4Config, Axi4ReadOnly}

object Funnel {

  /** An HP port of the Zynq-7000. A beat takes two of its transfers, the low half first. */
  val axi: Axi4Config =
    new Axi4Config(32, Isa.beatBits / 2, useId = false, useRegion = false, useLock = false, useQos = false) {
      // The library's own AXI3 widens AxSIZE too.
      override def lenWidth: Int = 4
    }

  /** A burst of AXI3 has at most 16 transfers, and so 2 to this power beats. */
  val pieceBits: Int = 3

  /** As many bursts as that port takes, in each direction. */
  val outstanding: Int = 8

  def pointer(): UInt = Reg(UInt(log2Up(outstanding) + 1 bits)).init(0)
}

/** Joins the DMA ports to one narrow AXI3 port. That has one ID, so its answers come in order. Like the ports, this never
  * holds up an answer.
  */
class Funnel extends Component {
  import Funnel._

  val io = new Bundle {
    val commands = slave(Axi4ReadOnly(Dma.axi))
    val data = Vec(slave(Axi4(Dma.axi)), Isa.dataPorts)
    val ddr = master(Axi4(axi))
  }

  val reads = new Pieces(io.data.toSeq.map(_.ar) :+ io.commands.ar, io.ddr.ar) {
    private val transfer = io.ddr.r
    transfer.ready := True
    val isHigh = RegInit(False).toggleWhen(transfer.valid)

    /** Zero between beats. */
    val low = RegNextWhen(transfer.data.andMask(!isHigh), transfer.valid)
    val lowResponse = RegNextWhen(transfer.resp, transfer.valid)
    when(transfer.valid && transfer.last)(answered := answered + 1)

    val oldest = tag(answered)
    for ((beat, port) <- (io.data.map(_.r) :+ io.commands.r).zipWithIndex) {
      beat.valid := transfer.valid && isHigh && oldest.port === port
      beat.data := transfer.data ## low
      beat.resp := transfer.resp | lowResponse
      beat.last := transfer.last && oldest.isLast
    }
  }

  val writes = new Pieces(io.data.toSeq.map(_.aw), io.ddr.aw) {
    val sent = pointer()
    val transfers = Reg(UInt(pieceBits + 1 bits)).init(0)
    val sending = tag(sent)

    private def own[T <: Data](values: Seq[T]): T = Turn.pick(sending.port, values)
    private val transfer = io.ddr.w
    transfer.valid := sent =/= asked && own(io.data.toSeq.map(_.w.valid))
    transfer.data := own(io.data.toSeq.map(_.w.data)).subdivideIn(2 slices)(transfers.lsb.asUInt)
    transfer.strb.setAll()
    transfer.last := transfers === sending.more @@ U(1, 1 bits)

    /** A beat is taken with its second half, so its port has been known for a cycle. */
    val source = RegNext(UIntToOh(sending.port, Isa.dataPorts))
    for ((port, index) <- io.data.zipWithIndex) port.w.ready := transfer.ready && transfers.lsb && source(index)
    when(transfer.fire) {
      transfers := Mux(transfer.last, U(0), transfers + 1)
      when(transfer.last)(sent := sent + 1)
    }

    /** A burst fails if any of its pieces has. */
    val earlier = Reg(io.ddr.b.resp).init(0)
    val oldest = tag(answered)
    io.ddr.b.ready := True
    when(io.ddr.b.valid) {
      answered := answered + 1
      earlier := (earlier | io.ddr.b.resp).andMask(!oldest.isLast)
    }
    for ((port, index) <- io.data.zipWithIndex) {
      port.b.valid := io.ddr.b.valid && oldest.isLast && oldest.port === index
      port.b.resp := earlier | io.ddr.b.resp
    }
  }
}

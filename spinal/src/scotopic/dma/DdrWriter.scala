package scotopic.dma

import scotopic.arithmetic.Timeline
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4WriteOnly

/** Writes transfers through several ports. Rows cannot be held up on their way here, so each reserves its place. */
class DdrWriter(portCount: Int, rowBeats: Int, rowLatency: Int) extends Component {
  val io = new Bundle {
    val axi = Vec(master(Axi4WriteOnly(Dma.axi)), portCount)

    /** A transfer's first beat. Only after the last row of the one before has been reserved. */
    val start = slave(Flow(UInt(Dma.beatAddressBits bits)))

    /** For each row, whether it is the transfer's last. The row follows `rowLatency` cycles later. */
    val reserve = slave(Stream(Bool()))
    val row = in(Bits(rowBeats * Isa.beatBits bits))

    /** The oldest transfer is in DDR. */
    val written = out(Bool())
    val busy, failed = out(Bool())
  }

  require(portCount > 1)
  val ports = Seq.fill(portCount)(new WritePort(rowBeats))
  ports.zip(io.axi).foreach { case (port, axi) => axi <> port.io.axi }
  io.busy := ports.map(_.io.busy).orR
  io.failed := ports.map(_.io.failed).orR

  /** The stripe whose rows are being reserved. */
  val first = Reg(UInt(Dma.beatAddressBits bits))
  val more = Reg(UInt(Dma.rowIndexBits bits)).init(0)
  val endsStripe = io.reserve.payload || more.andR

  val opening = new Turn(portCount, io.reserve.fire && endsStripe)
  io.reserve.ready := opening.of(ports.map(_.io.hasRoom))
  when(io.reserve.fire)(more := Mux(endsStripe, U(0), more + 1))
  when(opening.passes)(first := first + Isa.stripeRows * rowBeats)
  when(io.start.valid)(first := io.start.payload)

  val reserved = new Timeline(io.reserve.fire, rowLatency)
  val opened = new Timeline(opening.passes, rowLatency)
  val filling = new Turn(portCount, opened(rowLatency))

  val retiring = new Turn(portCount, ports.map(_.io.written.fire).orR)
  io.written := RegNext(retiring.passes && retiring.of(ports.map(_.io.written.payload))).init(False)

  for ((port, index) <- ports.zipWithIndex) {
    port.io.stripes.valid := opening.passes && opening(index)
    port.io.stripes.rows.first := first
    port.io.stripes.rows.more := more
    port.io.stripes.rows.isNarrow := False
    port.io.stripes.endsTransfer := io.reserve.payload

    port.io.rows.valid := reserved(rowLatency) && filling(index)
    port.io.rows.last := opened(rowLatency)
    port.io.rows.fragment := io.row
    port.io.written.ready := retiring(index)
  }
}

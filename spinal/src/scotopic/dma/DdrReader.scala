package scotopic.dma

import scotopic.arithmetic.UIntSlices
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4ReadOnly

/** Reads extents through several ports, as far ahead as they have room, and gives their rows in order. */
class DdrReader(portCount: Int, rowBeats: Int, countBits: Int) extends Component {
  val io = new Bundle {
    val axi = Vec(master(Axi4ReadOnly(Dma.axi)), portCount)
    val extents = slave(Stream(Extent(countBits)))
    val rows = master(Stream(ReadRow(rowBeats)))

    /** Asks for no more of the present extent. What is on its way still arrives. */
    val cancel = in(Bool())

    /** Some row is yet to be handed on. */
    val busy = out(Bool())

    /** DDR owes it a beat. */
    val waiting = out(Bool())
  }

  val ports = Seq.fill(portCount)(new ReadPort(rowBeats))
  ports.zip(io.axi).foreach { case (port, axi) => axi <> port.io.axi }

  val valid = RegInit(False)
  val rest = Reg(Extent(countBits))
  io.busy := valid || ports.map(_.io.busy).orR
  io.waiting := ports.map(_.io.waiting).orR

  val stripe = Stripe()
  stripe.endsTransfer := rest.more.above(Dma.rowIndexBits) === 0
  stripe.rows.first := rest.first
  stripe.rows.more := rest.more.resize(Dma.rowIndexBits) | U(!stripe.endsTransfer #* Dma.rowIndexBits)
  stripe.rows.isNarrow := rest.isNarrow

  val asking = new Turn(portCount, ports.map(_.io.stripes.fire).orR)
  for ((port, index) <- ports.zipWithIndex) {
    port.io.stripes.valid := valid && asking(index)
    port.io.stripes.payload := stripe
  }
  when(asking.passes) {
    rest.first := rest.first + Mux(rest.isNarrow, U(Isa.stripeRows), U(Isa.stripeRows * rowBeats))
    rest.more := rest.more - Isa.stripeRows
    valid := !stripe.endsTransfer
  }
  valid.clearWhen(io.cancel)

  io.extents.ready := !valid
  when(!valid) {
    rest := io.extents.payload
    valid := io.extents.valid
  }

  val giving = new Turn(portCount, io.rows.fire && io.rows.endsStripe)
  io.rows.valid := giving.of(ports.map(_.io.rows.valid))
  io.rows.failed := giving.of(ports.map(_.io.rows.failed))
  io.rows.endsStripe := giving.of(ports.map(_.io.rows.endsStripe))
  io.rows.endsTransfer := giving.of(ports.map(_.io.rows.endsTransfer))
  io.rows.data := RowSelector(ports.map(_.io.rows.data), giving.passes)
  for ((port, index) <- ports.zipWithIndex) port.io.rows.ready := io.rows.ready && giving(index)
}

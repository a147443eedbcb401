package scotopic.dma

import scotopic.arithmetic.Sweep
import scotopic.dma.Dma.slot
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4WriteOnly

/** Writes stripes through one port. A stripe keeps its slot until DDR has acknowledged it. */
class WritePort(rowBeats: Int) extends Component {
  val io = new Bundle {
    val axi = master(Axi4WriteOnly(Dma.axi))

    /** A cycle late, which does no harm since the next stripe goes to another port. */
    val hasRoom = out(Bool())

    /** Only while it has room, and before the stripe's last row. */
    val stripes = slave(Flow(Stripe()))

    /** A fragment is a stripe. */
    val rows = slave(Flow(Fragment(Bits(rowBeats * Isa.beatBits bits))))

    /** For each stripe that is in DDR, whether it ends its transfer. */
    val written = master(Stream(Bool()))
    val busy, failed = out(Bool())
  }

  val opened, filled, addressed, sent, answered, retired = Dma.pointer()
  val stripes = Vec(Reg(Stripe()), Isa.portStripes)
  val buffer = Mem(io.rows.fragment, Isa.portStripes * Isa.stripeRows)
  private def beats(pointer: UInt) = stripes(slot(pointer)).beats(rowBeats)

  val hasRoom = opened - retired =/= Isa.portStripes
  io.hasRoom := RegNext(hasRoom).init(False)
  io.busy := opened =/= retired
  when(hasRoom)(stripes(slot(opened)) := io.stripes.payload)
  when(io.stripes.valid)(opened := opened + 1)

  val fill = new Area {
    val row = Reg(UInt(Dma.rowIndexBits bits)).init(0)

    /** An idle port overwrites its rows with its input, which is zero while the mover reads nothing. */
    val sweep = new Sweep(!io.busy && row === 0 && !io.rows.valid, buffer.addressWidth)
    buffer.write(Mux(sweep.writes, sweep.address, slot(filled) @@ row), io.rows.fragment, io.rows.valid || sweep.writes)
    when(io.rows.valid) {
      row := row + 1
      when(io.rows.last) {
        row := 0
        filled := filled + 1
      }
    }
  }

  val bursts = new Bursts
  bursts.io.beats.valid := addressed =/= filled
  bursts.io.beats.payload := beats(addressed)
  when(bursts.io.beats.fire)(addressed := addressed + 1)
  io.axi.aw.arbitrationFrom(bursts.io.burst)
  bursts.io.burst.drive(io.axi.aw.payload)

  val send = new Area {
    private val whole = beats(sent)
    val beat = Reg(whole.more).init(0)
    val row = Reg(UInt(Dma.rowIndexBits bits)).init(0)
    val lane = Reg(UInt(log2Up(rowBeats) bits)).init(0)

    val endsRow = lane === rowBeats - 1
    val endsStripe = endsRow && row === stripes(slot(sent)).rows.more

    val data = cloneOf(io.axi.w)
    data.valid := sent =/= filled
    data.data := buffer.readAsync(slot(sent) @@ row, writeFirst).subdivideIn(Isa.beatBits bits)(lane)
    data.strb.setAll()
    data.last := endsStripe || beat === whole.moreToPageEnd
    io.axi.w << data.m2sPipe()

    when(data.fire) {
      beat := beat + 1
      lane := lane + 1
      when(endsRow) {
        lane := 0
        row := row + 1
      }
      when(endsStripe) {
        Seq(beat, row, lane).foreach(_ := 0)
        sent := sent + 1
      }
    }
  }

  io.axi.b.ready := True
  val response = io.axi.b.asFlow.m2sPipe()
  io.failed := response.valid && !response.isOKAY()

  /** The first of a stripe's two bursts is acknowledged. */
  val isHalfAnswered = RegInit(False)
  when(response.valid) {
    val isHalf = beats(answered).crossesPage && !isHalfAnswered
    isHalfAnswered := isHalf
    when(!isHalf)(answered := answered + 1)
  }

  io.written.valid := retired =/= answered
  io.written.payload := stripes(slot(retired)).endsTransfer
  when(io.written.fire)(retired := retired + 1)
}

package scotopic.sequencer

import scotopic.isa.Isa
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4WriteOnly

object DdrWriter {

  /** Enough to cover a core's read latency at the port's full rate. */
  private val bufferedRows = 16
}

/** The DMA port's write side. Rows cannot be held up on their way here, so each reserves its place before it is read. */
class DdrWriter(width: Int) extends Component {
  import DdrWriter._

  val io = new Bundle {
    val axi = master(Axi4WriteOnly(Dma.axi))

    /** Only while not `busy`. */
    val extent = slave(Flow(Extent()))
    val reserve = in(Bool())
    val hasRoom = out(Bool())
    val rows = slave(Flow(Bits(width bits)))

    /** Until the last burst is acknowledged. */
    val busy = out(Bool())
    val failed = out(Bool())
  }

  val bursts = new Bursts(Dma.pageBeats)
  bursts.io.extent << io.extent
  bursts.io.cancel := False
  val address = bursts.io.burst.halfPipe()
  io.axi.aw.arbitrationFrom(address)
  address.payload.drive(io.axi.aw.payload)

  val buffer = StreamFifo(Bits(width bits), bufferedRows)
  buffer.io.push.valid := io.rows.valid
  buffer.io.push.payload := io.rows.payload
  val reserved = Reg(UInt(log2Up(bufferedRows + 1) bits)).init(0)
  reserved := reserved + io.reserve.asUInt - buffer.io.pop.fire.asUInt
  io.hasRoom := reserved =/= bufferedRows

  val beats = Stream(Bits(Isa.beatBits bits))
  StreamWidthAdapter(buffer.io.pop, beats)

  val pageOffset = Reg(UInt(log2Up(Dma.pageBeats) bits))
  val more = Reg(UInt(Isa.beatIndexBits bits))
  when(beats.fire) {
    pageOffset := pageOffset + 1
    more := more - 1
  }
  when(io.extent.valid) {
    pageOffset := io.extent.first.resized
    more := io.extent.more
  }

  val data = cloneOf(io.axi.w)
  data.arbitrationFrom(beats)
  data.data := beats.payload
  data.strb.setAll()
  data.last := more === 0 || pageOffset.andR
  io.axi.w << data.m2sPipe(holdPayload = true)

  io.axi.b.ready := True
  val response = io.axi.b.asFlow.m2sPipe()
  io.failed := response.valid && !response.isOKAY()

  private val mostBursts = (width / Isa.beatBits << Isa.copy("length").width) / Dma.pageBeats + 1
  val unanswered = Reg(UInt(log2Up(mostBursts + 1) bits)).init(0)
  unanswered := unanswered + address.fire.asUInt - response.valid.asUInt
  io.busy := bursts.io.burst.valid || address.valid || unanswered =/= 0
}

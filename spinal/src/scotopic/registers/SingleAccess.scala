package scotopic.registers

import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axilite.{AxiLite4, AxiLite4Ax, AxiLite4Config}

/** Passes on one access at a time, and takes each answer at once.
  *
  * RegIf's AXI4-Lite port needs both. It reads the register again while an answer waits, which may change the answer,
  * and it ignores a write's strobes while a read is pending.
  */
class SingleAccess(config: AxiLite4Config, usedBytes: Int) extends Component {
  val io = new Bundle {
    val outer = slave(AxiLite4(config))
    val inner = master(AxiLite4(config))
  }

  val reading, writing = RegInit(False)
  val isFree = !reading && !writing

  /** When both kinds wait, they take turns. */
  val writeWentLast = RegInit(False)
  val writeWaits = io.outer.aw.valid && io.outer.w.valid
  val startsWrite = isFree && writeWaits && !(io.outer.ar.valid && writeWentLast)
  val startsRead = isFree && io.outer.ar.valid && !startsWrite
  writing.setWhen(startsWrite).clearWhen(io.outer.b.fire)
  reading.setWhen(startsRead).clearWhen(io.outer.r.fire)
  writeWentLast.setWhen(startsWrite).clearWhen(startsRead)

  /** A read beyond the registers goes to an empty word among them, which leaves fewer address bits to decode. */
  private def folded(read: AxiLite4Ax): AxiLite4Ax = {
    val result = CombInit(read)
    result.addr.allowOverride()
    result.addr := Mux(
      read.addr < usedBytes,
      read.addr & (usedBytes - config.bytePerWord),
      U(usedBytes - config.bytePerWord)
    ).resized
    result
  }

  /** Lets one transfer through after `start`. */
  private def once[T <: Data](channel: Stream[T], start: Bool): Stream[T] =
    channel.continueWhen(RegInit(False).setWhen(start).clearWhen(channel.fire)).halfPipe()

  io.inner.aw << once(io.outer.aw, startsWrite)
  io.inner.w << once(io.outer.w, startsWrite)
  io.inner.ar << once(io.outer.ar.map(folded), startsRead)
  io.outer.b << io.inner.b.halfPipe()
  io.outer.r << io.inner.r.halfPipe()
}

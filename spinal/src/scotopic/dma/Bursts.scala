package scotopic.dma

import scotopic.arithmetic.UIntSlices
import spinal.core._
import spinal.lib._

/** Cuts a run of beats in two where it crosses into another page. */
class Bursts extends Component {
  val io = new Bundle {
    val beats = slave(Stream(Burst()))
    val burst = master(Stream(Burst()))
  }

  val valid = RegInit(False)
  val rest = Reg(Burst())

  val next = Stream(Burst())
  next.valid := valid
  next.first := rest.first
  next.more := Mux(rest.crossesPage, rest.moreToPageEnd, rest.more)
  io.burst << next.halfPipe()

  when(next.fire) {
    rest.first := (rest.first.above(rest.more.getWidth) + 1) << rest.more.getWidth
    rest.more := rest.more + ~rest.moreToPageEnd
    valid := rest.crossesPage
  }

  io.beats.ready := !valid
  when(!valid) {
    rest := io.beats.payload
    valid := io.beats.valid
  }
}

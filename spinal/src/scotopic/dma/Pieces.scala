package scotopic.dma

import scotopic.arithmetic.UIntSlices
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4Ax

/** What a [[Funnel]] remembers of a burst until DDR has answered it. */
case class Tag(ports: Int) extends Bundle {
  val port = UInt(log2Up(ports) bits)

  /** The number of beats less one. */
  val more = UInt(Funnel.pieceBits bits)

  /** It ends the port's own burst. */
  val isLast = Bool()
}

/** Serves some ports' bursts in turn, cuts them to the length that AXI3 allows, and keeps the pieces' tags in order. */
class Pieces[T <: Axi4Ax](inner: Seq[Stream[T]], outer: Stream[T]) extends Area {
  val tags = Vec(Reg(Tag(inner.size)), Funnel.outstanding)
  val asked, answered = Funnel.pointer()
  def tag(pointer: UInt): Tag = tags(pointer.resize(log2Up(Funnel.outstanding)))

  /** The pieces of the present burst that have gone. */
  val done = Reg(UInt(log2Up(Dma.pageBeats) - Funnel.pieceBits bits)).init(0)
  val isLast = Bool()
  val next = Stream(Burst())
  val turn = new Arbiter(inner.map(_.valid), next.fire && isLast)

  private val length = turn.of(inner.map(_.len))
  private val first = turn.of(inner.map(_.addr)).above(Dma.byteBits)
  private val inPage = first.resize(length.getWidth) + (done << Funnel.pieceBits)
  isLast := done === length.above(Funnel.pieceBits)
  next.valid := turn.holds && asked - answered =/= Funnel.outstanding
  next.first := first.above(length.getWidth) @@ inPage
  next.more := (length.resize(Funnel.pieceBits) | U(!isLast #* Funnel.pieceBits)).resized
  for ((port, index) <- inner.zipWithIndex) port.ready := turn.port === index && next.fire && isLast

  when(next.fire) {
    done := Mux(isLast, U(0), done + 1)
    val own = Tag(inner.size)
    own.port := turn.port
    own.more := next.more.resized
    own.isLast := isLast
    tag(asked) := own
    asked := asked + 1
  }

  val offered = next.halfPipe()
  outer.arbitrationFrom(offered)
  offered.drive(outer.payload)
}

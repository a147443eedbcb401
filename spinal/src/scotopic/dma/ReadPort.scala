package scotopic.dma

import scotopic.arithmetic.Sweep
import scotopic.dma.Dma.slot
import scotopic.isa.Isa
import spinal.core._
import spinal.lib._
import spinal.lib.bus.amba4.axi.Axi4ReadOnly

/** Reads stripes through one port. Every beat that it asks for has a place to go, so it never holds up an answer. */
class ReadPort(rowBeats: Int) extends Component {
  val io = new Bundle {
    val axi = master(Axi4ReadOnly(Dma.axi))
    val stripes = slave(Stream(Stripe()))
    val rows = master(Stream(ReadRow(rowBeats)))

    /** It holds a stripe. */
    val busy = out(Bool())

    /** DDR owes it a beat. */
    val waiting = out(Bool())
  }

  val asked, filled, drained = Dma.pointer()
  val stripes = Vec(Reg(Stripe()), Isa.portStripes)
  val failed = Reg(Bits(Isa.portStripes bits))
  val lanes = Seq.fill(rowBeats)(Mem(Bits(Isa.beatBits bits), Isa.portStripes * Isa.stripeRows))
  io.busy := asked =/= drained
  io.waiting := asked =/= filled

  /** A register of its own, since `drained` addresses the rows, and its hundreds of loads would slow the handshake. */
  val isFull = RegInit(False)
  when(io.stripes.fire && asked - drained === Isa.portStripes - 1)(isFull := True)

  val bursts = new Bursts
  bursts.io.beats << io.stripes.continueWhen(!isFull).map(_.beats(rowBeats))
  io.axi.ar.arbitrationFrom(bursts.io.burst)
  bursts.io.burst.drive(io.axi.ar.payload)
  when(io.stripes.fire) {
    stripes(slot(asked)) := io.stripes.payload
    failed(slot(asked)) := False
    asked := asked + 1
  }

  // The port has one ID, so the answers come in order.
  io.axi.r.ready := True
  val answer = RegNext(io.axi.r.asFlow)
  answer.valid.init(False)
  when(!io.axi.r.valid)(answer.data := 0)

  val fill = new Area {
    private val rows = stripes(slot(filled)).rows
    val row = Reg(UInt(Dma.rowIndexBits bits)).init(0)
    val lane = Reg(UInt(log2Up(rowBeats + 1) bits)).init(0)

    /** An idle port zeroes its rows. */
    val sweep = new Sweep(RegNext(!io.busy && !io.stripes.valid).init(False), lanes.head.addressWidth)
    val address = Mux(sweep.writes, sweep.address, slot(filled) @@ row)
    for ((memory, index) <- lanes.zipWithIndex)
      memory.write(address, answer.data, sweep.writes || answer.valid && (rows.isNarrow || lane === index))

    when(answer.valid) {
      when(!answer.isOKAY())(failed(slot(filled)) := True)
      lane := lane + 1
      when(rows.isNarrow || lane === rowBeats - 1) {
        lane := 0
        row := row + 1
        when(row === rows.more) {
          row := 0
          filled := filled + 1
        }
      }
    }
  }

  val drain = new Area {
    private val stripe = stripes(slot(drained))
    val row = Reg(UInt(Dma.rowIndexBits bits)).init(0)
    io.rows.valid := drained =/= filled
    io.rows.data := Cat(lanes.map(_.readAsync(slot(drained) @@ row, writeFirst)))
    io.rows.failed := failed(slot(drained))
    io.rows.endsStripe := row === stripe.rows.more
    io.rows.endsTransfer := io.rows.endsStripe && stripe.endsTransfer

    when(io.rows.fire) {
      row := row + 1
      when(io.rows.endsStripe) {
        row := 0
        drained := drained + 1
        isFull := False
      }
    }
  }
}

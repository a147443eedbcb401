package scotopic.arithmetic

import spinal.core._
import spinal.lib._

/** The DSPs of a [[Tiling]], and the adders behind them. The product is there in cycle `ready`, in no register. */
class Tiles(plan: Tiling, x: UInt, y: UInt)(implicit family: Family) extends Area {
  import Tiles._

  private def term(chain: Chain): Term = {
    val (count, isCascade) = (chain.pieces.size, chain.step == Dsp.bBits)
    val (dsps, parts) = chain.pieces.zipWithIndex.map { case (piece, index) =>
      val (cycle, isLast) = (index / Chain.perCycle, index + 1 == count)
      val holdsSum = (index + 1) % Chain.perCycle == 0 || isLast && cycle < plan.ready
      val dsp = new Dsp(if (index == 0) Dsp.Zero else if (isCascade) Dsp.Cascade else Dsp.C, cycle > 0, holdsSum)
      val (ofX, ofY) = (x(chain.x.low, chain.x.bits bits), y(piece.low, piece.bits bits))
      dsp.A := (if (isCascade) ofX else ofY).resized
      dsp.B := (if (isCascade) ofY else ofX).resized
      val settled = dsp.P.resize(if (isLast) chain.x.bits + piece.bits else chain.step)
      (dsp, Delay(settled, plan.ready - cycle - holdsSum.toInt))
    }.unzip
    for ((below, dsp) <- dsps.zip(dsps.tail))
      if (isCascade) dsp.PCIN := below.PCOUT else dsp.C := below.P(chain.step, Dsp.bBits bits).resized
    Term(Cat(parts).asUInt, chain.x.low + chain.y.low, chain.x.maximum * chain.y.maximum)
  }

  /** Terms that do not overlap share a row, which takes no adder. */
  private val rows = plan.chains.map(term).sortBy(_.offset).foldLeft(Vector.empty[Term]) { (rows, term) =>
    rows.indexWhere(_.end <= term.offset) match {
      case -1    => rows :+ term
      case index => rows.updated(index, rows(index).below(term))
    }
  }

  val product: UInt = rows.reduce(_ + _).value.resize(plan.xBits + plan.yBits)
}

object Tiles {

  /** Shorter sums come several in a row, and overlap as plain carry chains. */
  private val longestRipple = 128

  /** value * 2^offset, where value is at most `maximum`. The other term of a sum must not start lower. */
  private case class Term(value: UInt, offset: Int, maximum: BigInt) {
    def end: Int = offset + value.getWidth

    private def bound(that: Term): BigInt = maximum + (that.maximum << (that.offset - offset))

    def below(that: Term): Term = Term(that.value @@ value.resize(that.offset - offset), offset, bound(that))

    def +(that: Term)(implicit family: Family): Term = {
      val passing = that.offset - offset
      val sumBits = bound(that).bitLength - passing
      val (a, b) = (value.above(passing).resize(sumBits), that.value.resize(sumBits))
      val sum = if (sumBits > longestRipple) CarrySelect.wrapping(a, b) else a + b
      Term(sum @@ value.resize(passing), offset, bound(that))
    }
  }
}

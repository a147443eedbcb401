package scotopic

import scala.concurrent.duration._
import scala.util.Random
import scotopic.arithmetic.Family
import spinal.core._
import spinal.core.sim._

/** Runs one block in Verilator, on seeded inputs. `make test-blocks` runs every such test. */
abstract class BlockTest extends munit.FunSuite {
  override val munitTimeout: Duration = 10.minutes
  implicit val family: Family = Family.ultraScale
  val random = new Random(1)

  def simulate[T <: Component](block: => T)(body: T => Unit): Unit =
    SimConfig
      .workspacePath("build/blocks")
      .addRtl("spinal/primitives/DSP48E2.v")
      .addRtl("spinal/primitives/DSP48E1.v")
      .noOptimisation
      .compile(block)
      .doSim(seed = 1) { block =>
        block.clockDomain.forkStimulus(10)
        body(block)
      }

  /** Half of these are extremes. */
  def operand(bits: Int): BigInt = random.nextInt(6) match {
    case 0 => 0
    case 1 => 1
    case 2 => (BigInt(1) << bits) - 1
    case _ => BigInt(bits, random)
  }

  /** Drives a pipeline with a case in each cycle, and gives what `read` saw `latency` cycles after each. */
  def pipeline[C, R](block: Component, cases: Seq[C], latency: Int)(drive: C => Unit)(read: => R): Seq[R] = {
    block.clockDomain.waitSampling()
    (cases ++ Seq.fill(latency)(cases.last))
      .map { next =>
        drive(next)
        block.clockDomain.waitSampling()
        read
      }
      .drop(latency)
  }
}

package scotopic.sequencer

import scotopic.dma.Dma
import scotopic.isa.{Config, Isa}
import spinal.core._

/** A list of commands in the DMA window. */
case class Job() extends Bundle {
  val first = UInt(32 bits)
  val commands = UInt(32 bits)
  val cycleLimit = UInt(32 bits)
}

/** How a job ended. */
case class Completion() extends Bundle {
  val status = Bits(Isa.status.width bits)
  val cycles = UInt(32 bits)
  val command = UInt(32 bits)
}

/** The part of DDR that jobs may touch, in beats. */
case class Window() extends Bundle {
  val base = UInt(Dma.beatAddressBits bits)
  val beats = UInt(Isa.beatIndexBits + 1 bits)
}

/** What happened in one cycle, for the performance counters. */
case class Activity(config: Config) extends Bundle {
  val runningCores, multiplying, issuing = Bits(config.cores bits)
  val readBeats = Bits(Isa.dataPorts + 1 bits)
  val writeBeats = Bits(Isa.dataPorts bits)
}

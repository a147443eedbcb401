package scotopic

import java.nio.file.{Files, Paths}
import scotopic.isa.Boards
import scotopic.registers.Svd
import spinal.core._

/** Writes DIRECTORY/CONFIG/Fabric.v for each configuration that is named, and DIRECTORY/scotopic.svd. */
object Generate {
  def main(args: Array[String]): Unit = {
    require(args.length > 1, "usage: Generate DIRECTORY CONFIG...")
    val directory = Paths.get(args.head)
    val descriptions = args.tail.toSeq.map { name =>
      val target = Files.createDirectories(directory.resolve(name))
      val spinal = SpinalConfig(targetDirectory = target.toString, headerWithRepoHash = false, withTimescale = false)
      Svd(spinal.generateVerilog(new Fabric(Boards.config(name))).toplevel.logic.registers.map)
    }
    require(descriptions.distinct.size == 1, "one firmware must serve every configuration")
    Files.writeString(directory.resolve("scotopic.svd"), descriptions.head)
  }
}

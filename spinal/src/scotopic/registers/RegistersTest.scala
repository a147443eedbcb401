package scotopic.registers

import scotopic.BlockTest
import scotopic.isa.{Boards, Isa}
import spinal.core.sim._
import spinal.lib.bus.amba4.axilite.sim.AxiLite4Driver

class RegistersTest extends BlockTest {
  test("a submitted job is offered until it completes, and its completion interrupts until it is popped") {
    simulate(new Registers(Boards.config("small"))) { registers =>
      import registers.io
      val offsets = registers.map.slices.map(register => register.getName() -> register.getAddr()).toMap
      val bus = AxiLite4Driver(io.bus, registers.clockDomain)
      def write(name: String, value: Int): Unit = {
        bus.write(offsets(name), value)
        registers.clockDomain.waitSampling(4)
      }
      bus.reset()
      io.completion.valid #= false
      registers.clockDomain.waitSampling()
      assertEquals(bus.read(offsets("id")), BigInt(Isa.id))

      Seq("interrupt_enable" -> 1, "job_first" -> 7, "job_commands" -> 3).foreach((write _).tupled)
      assert(!io.job.valid.toBoolean)
      write("job_submit", 1)
      assert(io.job.valid.toBoolean && io.busy.toBoolean && !io.interrupt.toBoolean)
      assertEquals((io.job.first.toLong, io.job.commands.toLong), (7L, 3L))

      io.completion.cycles #= 99
      io.completion.valid #= true
      registers.clockDomain.waitSampling()
      io.completion.valid #= false
      registers.clockDomain.waitSampling(4)
      assert(!io.job.valid.toBoolean && io.interrupt.toBoolean)
      assertEquals(bus.read(offsets("completion_cycles")), BigInt(99))
      write("completion_pop", 1)
      assert(!io.interrupt.toBoolean && !io.busy.toBoolean)
    }
  }
}

// Drives a model, with `DSP48` in its name changed to `Model`, and a reference with the same inputs, in every mode.
//
// They are of the DSP48E2 if WIDER is defined, and otherwise of the DSP48E1, whose model holds the other.
module dsp_bench (
    input wire clock,
    output reg differed = 0,
    output reg [15:0] cycles = 0
);
  reg [159:0] noise = {5{32'h9e3779b9}};
  always @(posedge clock) noise <= (noise << 37) ^ (noise >> 29) ^ {noise[30:0], noise[159:31]} + 160'd1;
  always @(posedge clock) cycles <= cycles + 1;

  wire [29:0] a = noise[29:0];
  wire [17:0] b = noise[47:30];
  wire [47:0] c = noise[95:48], cascade = noise[143:96];
  wire [1:0] enables = cycles < 4 ? 2'b11 : noise[145:144] | noise[147:146];
  wire [1:0] resets = noise[149:148] & noise[151:150] & noise[153:152];

  // OPMODE's Z field: zero, C, and the shifted cascade.
  localparam [8:0] ADDENDS = {3'b101, 3'b011, 3'b000};
  wire [11:0] differs;
  genvar mode;
  generate
    for (mode = 0; mode < 12; mode = mode + 1) begin : modes
      localparam [8:0] OPMODE = {2'b00, ADDENDS[mode/4*3+:3], 4'b0101};
      wire [95:0] modelled, expected;
`define PARAMETERS .AREG(0), .ACASCREG(0), .BREG(0), .BCASCREG(0), .CREG(0), .DREG(0), .ADREG(0), .OPMODEREG(0), \
    .ALUMODEREG(0), .INMODEREG(0), .CARRYINREG(0), .CARRYINSELREG(0), .MREG(mode % 2), .PREG(mode / 2 % 2)
`define INPUTS .CLK(clock), .A(a), .B(b), .C(c), .PCIN(cascade), .ALUMODE(4'd0), .INMODE(5'd0), .CARRYINSEL(3'd0), \
    .CARRYIN(1'b0), .CEM(enables[0]), .CEP(enables[1]), .RSTM(resets[0]), .RSTP(resets[1])
`ifdef WIDER
      ModelE2 #(`PARAMETERS) model (`INPUTS, .OPMODE(OPMODE), .P(modelled[47:0]), .PCOUT(modelled[95:48]));
      DSP48E2 #(`PARAMETERS) reference (`INPUTS, .OPMODE(OPMODE), .P(expected[47:0]), .PCOUT(expected[95:48]));
`else
      ModelE1 #(`PARAMETERS) model (`INPUTS, .OPMODE(OPMODE[6:0]), .P(modelled[47:0]), .PCOUT(modelled[95:48]));
      DSP48E1 #(`PARAMETERS) reference (`INPUTS, .OPMODE(OPMODE[6:0]), .P(expected[47:0]), .PCOUT(expected[95:48]));
`endif
      assign differs[mode] = modelled !== expected;
    end
  endgenerate

  // AMD's cells stay in reset for the first 100 ns.
  always @(posedge clock) if (cycles >= 64 && differs != 0) differed <= 1;
endmodule

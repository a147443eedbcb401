/* The image's place in DDR. src/memory.rs lays out the rest around it. */
MEMORY
{
    image : ORIGIN = 2M, LENGTH = 12M
}

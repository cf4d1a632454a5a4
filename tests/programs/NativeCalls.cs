// Spends CPU time in tests/hosts/native-work.c.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class NativeCalls
{
    [DllImport("./libnative-work.so")]
    static extern void run_here(int milliseconds);

    [DllImport("./libnative-work.so")]
    static extern void start_thread(int milliseconds);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Simulate() => run_here(400);

    static void Main()
    {
        start_thread(200);
        Simulate();
    }
}

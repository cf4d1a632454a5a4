// Spends its time entering and leaving one short method, which only Loop calls.
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class ShortCalls
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Increment(int value) => value + 1;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Loop(int value)
    {
        for (int i = 0; i < 100000; i++)
            value = Increment(value);
        return value;
    }

    [DllImport("libc", EntryPoint = "clock")]
    static extern long GetCpuMicroseconds();

    static void Main()
    {
        for (long end = GetCpuMicroseconds() + 1000000; GetCpuMicroseconds() < end;)
            Loop(0);
    }
}

// Points the sequence points of a method at memory that is no table, as Mono does after it has freed a duplicate,
// and runs that method for a second of elapsed time. The argument is the memory's contents in hexadecimal.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

static class FreedTable
{
    const int SequencePointsOffset = 48; // in MonoJitInfo
    static long sum;

    [DllImport("__Internal")] static extern IntPtr mono_domain_get();
    [DllImport("__Internal")] static extern IntPtr mono_jit_info_table_find(IntPtr domain, IntPtr address);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin()
    {
        for (int i = 0; i < 1000000; i++)
            sum += i;
    }

    static void Main(string[] arguments)
    {
        IntPtr memory = Marshal.AllocHGlobal(arguments[0].Length / 2);
        for (int i = 0; i < arguments[0].Length / 2; i++)
            Marshal.WriteByte(memory, i, Convert.ToByte(arguments[0].Substring(2 * i, 2), 16));
        MethodInfo method = typeof(FreedTable).GetMethod("Spin", BindingFlags.Static | BindingFlags.NonPublic);
        IntPtr info = mono_jit_info_table_find(mono_domain_get(), method.MethodHandle.GetFunctionPointer());
        Marshal.WriteIntPtr(info, SequencePointsOffset, memory);
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < 1000;)
            Spin();
    }
}

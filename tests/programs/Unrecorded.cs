// Spends its time in parts of the runtime that managed code enters without a transition record.
// Usage: Unrecorded.exe METHOD ITERATION_COUNT
using System;
using System.IO;
using System.Reflection;
using System.Runtime.CompilerServices;

static class Unrecorded
{
    static readonly object monitor = new object();
    static readonly int[] oneElement = new int[1];
    static string nullString = null;
    static int count;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Throw() { throw new IOException(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ReadPastEnd()
    {
        count += oneElement[0];
        count += oneElement[1]; // the failed check
        count += oneElement[0];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void DereferenceNull() { count += nullString.Length; }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ThrowThroughFinally()
    {
        try { Throw(); } finally { count++; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void EnterMonitor()
    {
        for (int i = 0; i < 100; i++)
            lock (monitor) count++;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CallThreeTimes(Action action)
    {
        for (int i = 0; i < 3; i++)
            try { action(); } catch (SystemException) { count++; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void CallOnce(Action action)
    {
        try { action(); } catch (SystemException) { count++; }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Repeat(Action action, int iterationCount)
    {
        for (int i = 0; i < iterationCount; i++) {
            CallThreeTimes(action);
            CallOnce(action);
        }
    }

    static void Main(string[] arguments)
    {
        const BindingFlags flags = BindingFlags.Static | BindingFlags.NonPublic;
        var action = Delegate.CreateDelegate(typeof(Action), typeof(Unrecorded).GetMethod(arguments[0], flags));
        // Reflection leaves an older transition record, from which a walk would skip Repeat and its callees.
        typeof(Unrecorded).GetMethod("Repeat", flags).Invoke(null, new object[] { action, int.Parse(arguments[1]) });
    }
}

// Sites MODE: throws or contends, and prints what it counted or timed as KEY=NUMBER.
using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Inventory { }
class Account { }
class RareException : Exception { }

static class Sites
{
    const MethodImplOptions NoInlining = MethodImplOptions.NoInlining;

    [MethodImpl(NoInlining)] static void Fail() { throw new FormatException("password is hunter2"); }
    // These two differ neither in the stack depth nor in the throwing instruction.
    [MethodImpl(NoInlining)] static void ParseOrder() { try { Fail(); } catch (FormatException) { } }
    [MethodImpl(NoInlining)] static void ParsePrice() { try { Fail(); } catch (FormatException) { } }
    [MethodImpl(NoInlining)] static void FailOnce() { throw new FormatException(); }
    [MethodImpl(NoInlining)] static void ParseOnce() { try { FailOnce(); } catch (FormatException) { } }
    [MethodImpl(NoInlining)] static void ThrowRare() { try { throw new RareException(); } catch (RareException) { } }
    [MethodImpl(NoInlining)] static int ReadLength(string text) { return text.Length; }

    static void Storm()
    {
        for (int i = 0; i < 120000; i++) {
            if (i == 100000)
                ParseOnce();
            else if (i == 100001)
                ThrowRare();
            else if (i % 4 == 0)
                ParsePrice();
            else
                ParseOrder();
        }
        try { ReadLength(null); } catch (NullReferenceException) { }
    }

    static void WaitForInput()
    {
        Console.WriteLine("ready");
        Console.ReadLine();
    }

    static readonly Inventory inventory = new Inventory();
    static long reserveTicks, restockTicks;

    static void Hold(int microseconds)
    {
        long end = Stopwatch.GetTimestamp() + microseconds * Stopwatch.Frequency / 1000000;
        while (Stopwatch.GetTimestamp() < end) { }
    }

    [MethodImpl(NoInlining)]
    static void Reserve()
    {
        long start = Stopwatch.GetTimestamp();
        lock (inventory) {
            reserveTicks += Stopwatch.GetTimestamp() - start;
            Hold(50);
        }
    }

    [MethodImpl(NoInlining)]
    static void Restock()
    {
        long start = Stopwatch.GetTimestamp();
        lock (inventory) {
            restockTicks += Stopwatch.GetTimestamp() - start;
            Thread.Sleep(1);
        }
    }

    static void Convoy()
    {
        var threads = Enumerable.Range(0, 6).Select(_ => new Thread(() => {
            for (int i = 0; i < 600; i++) {
                if (i % 12 == 0)
                    Restock();
                else
                    Reserve();
                Thread.Sleep(i % 2);
            }
        })).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine("reserve_ns=" + (long)(reserveTicks * 1e9 / Stopwatch.Frequency));
        Console.WriteLine("restock_ns=" + (long)(restockTicks * 1e9 / Stopwatch.Frequency));
    }

    [MethodImpl(NoInlining)] static void Withdraw(Account account) { lock (account) { } }

    [DllImport("libc")] static extern int sigaction(int number, IntPtr action, [Out] long[] previous);

    static long GetSegvHandler()
    {
        var action = new long[32];
        sigaction(11, IntPtr.Zero, action);
        return action[0];
    }

    static void Stall()
    {
        long handler = GetSegvHandler();
        var account = new Account();
        Monitor.Enter(account);
        new Thread(() => Withdraw(account)) { IsBackground = true }.Start();
        ThrowRare();
        WaitForInput();
        Console.WriteLine("is_segv_handler_unchanged=" + (GetSegvHandler() == handler ? 1 : 0));
    }

    [MethodImpl(NoInlining)]
    static int Branch(Random random, int depth)
    {
        if (depth == 0) {
            ParseOrder();
            return 0;
        }
        return random.Next(2) == 0 ? Branch(random, depth - 1) + 1 : 2 * Branch(random, depth - 1);
    }

    // Each throw has another deep stack, so the stack store has to be compacted.
    static void ThrowFromManyStacks()
    {
        var random = new Random(1);
        for (int i = 0; i < 1500; i++) {
            Branch(random, 150);
            if (i % 10 == 0)
                Thread.Sleep(5);
        }
    }

    [MethodImpl(NoInlining)] static int Recurse(int depth) { return Recurse(depth + 1) + depth; }

    static void Exhaust()
    {
        var thread = new Thread(() => {
            try { Recurse(0); } catch (StackOverflowException) { Console.WriteLine("overflow=1"); }
        }, 1 << 20);
        thread.Start();
        thread.Join();
        var blocks = new byte[1000][];
        try {
            for (int i = 0; i < blocks.Length; i++)
                blocks[i] = new byte[8 << 20];
        } catch (OutOfMemoryException) {
            Array.Clear(blocks, 0, blocks.Length);
            Console.WriteLine("out_of_memory=1");
        }
    }

    // Each method is freed soon after its throw, and its address is used again.
    static void ThrowFromDynamicMethods()
    {
        for (int i = 0; i < 300; i++) {
            var method = new DynamicMethod("Emitted" + i, null, null);
            method.GetILGenerator().ThrowException(typeof(FormatException));
            try { ((Action)method.CreateDelegate(typeof(Action)))(); } catch (FormatException) { }
            if (i % 10 == 0) {
                GC.Collect();
                GC.WaitForPendingFinalizers();
            }
        }
    }

    static void Main(string[] args)
    {
        switch (args[0]) {
        case "storm": Storm(); break;
        case "convoy": Convoy(); break;
        case "stall": Stall(); break;
        case "compact": Stall(); ThrowFromManyStacks(); WaitForInput(); break;
        case "exhaust": Exhaust(); break;
        case "dynamic": ThrowFromDynamicMethods(); break;
        case "idle": WaitForInput(); break;
        }
    }
}

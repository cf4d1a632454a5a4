// Patterns that bias a naive sampler. Each mode prints what the program's own clocks and counts say.
using System;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Tiny { public long Value; }
class Padded { public long A, B, C, D, E, F, G, H, I, J; }

static class Sampled
{
    const MethodImplOptions NoInlining = MethodImplOptions.NoInlining;
    const int MonotonicClock = 1, ThreadClock = 3, AbsoluteTime = 1;
    const long Second = 1000000000;

    struct Time { public long Seconds, Nanoseconds; }

    [DllImport("libc")] static extern int clock_gettime(int clock, out Time time);
    [DllImport("libc")] static extern int clock_nanosleep(int clock, int flags, ref Time time, IntPtr remaining);
    [DllImport("libc")] static extern int poll(IntPtr descriptors, long count, int milliseconds);
    [DllImport("libc")] static extern int getppid();

    [DllImport("./libnative-calls.so")] static extern int is_poll_interrupted();
    [DllImport("./libnative-calls.so")] static extern int count_short_writes();

    static object sink;
    static long checksum, iterationsPerMs;
    static volatile int phase;
    static readonly long[] spentNs = new long[4];

    static long ReadClock(int clock)
    {
        Time time;
        clock_gettime(clock, out time);
        return time.Seconds * Second + time.Nanoseconds;
    }

    [MethodImpl(NoInlining)]
    static void Spin(long iterations) { long sum = checksum; for (long i = 0; i < iterations; i++) sum = sum * 31 + i; checksum = sum; }

    static void Calibrate()
    {
        long start = ReadClock(ThreadClock);
        Spin(10000000);
        iterationsPerMs = 10000000L * 1000000 / (ReadClock(ThreadClock) - start);
    }

    static void Spend(int part, long microseconds)
    {
        long start = ReadClock(ThreadClock);
        Spin(iterationsPerMs * microseconds / 1000);
        Interlocked.Add(ref spentNs[part], ReadClock(ThreadClock) - start);
    }

    [MethodImpl(NoInlining)] static void Part0(long microseconds) { Spend(0, microseconds); }
    [MethodImpl(NoInlining)] static void Part1(long microseconds) { Spend(1, microseconds); }
    [MethodImpl(NoInlining)] static void Part2(long microseconds) { Spend(2, microseconds); }
    [MethodImpl(NoInlining)] static void Part3(long microseconds) { Spend(3, microseconds); }
    static void RunParts(long microseconds) { Part0(microseconds); Part1(microseconds); Part2(microseconds); Part3(microseconds); }

    // Returns how many sleeps were interrupted.
    static int RunAtFixedRate(int hz, int frameCount, long partMicroseconds)
    {
        int interruptions = 0;
        long deadline = ReadClock(MonotonicClock);
        for (int frame = 0; frame < frameCount; frame++) {
            RunParts(partMicroseconds);
            deadline += Second / hz;
            var time = new Time { Seconds = deadline / Second, Nanoseconds = deadline % Second };
            while (clock_nanosleep(MonotonicClock, AbsoluteTime, ref time, IntPtr.Zero) != 0)
                interruptions++;
        }
        return interruptions;
    }

    static void RunShortThreads(int threadCount)
    {
        for (int i = 0; i < threadCount; i++) {
            var thread = i % 2 == 0 ? new Thread(() => Part0(300)) : new Thread(() => { Part1(100); Part2(500); });
            thread.Start();
            Part3(200);
            thread.Join();
        }
    }

    // Part 0 is managed code, and part 1 mostly system calls.
    [MethodImpl(NoInlining)]
    static void CallKernel()
    {
        long start = ReadClock(ThreadClock);
        for (int i = 0; i < 3000; i++)
            getppid();
        spentNs[1] += ReadClock(ThreadClock) - start;
    }

    // Managed code right up to each poll makes a signal likely to arrive inside the call.
    static int PollBetweenBursts(int pollCount)
    {
        int interruptions = 0;
        for (int i = 0; i < pollCount; i++) {
            Spin(iterationsPerMs / 10);
            interruptions += poll(IntPtr.Zero, 0, 1) != 0 ? 1 : 0;
        }
        return interruptions;
    }

    // One round allocates 19,200 bytes at each of four sites: in the thread's buffer, beside it, and as a large object.
    [MethodImpl(NoInlining)] static void AllocateTiny() { for (int i = 0; i < 800; i++) sink = new Tiny(); }
    [MethodImpl(NoInlining)] static void AllocatePadded() { for (int i = 0; i < 200; i++) sink = new Padded(); }
    [MethodImpl(NoInlining)] static void AllocateMedium() { for (int i = 0; i < 4; i++) sink = new int[1192]; }
    [MethodImpl(NoInlining)] static void AllocateLarge() { sink = new long[2396]; }

    static void Allocate(int roundCount)
    {
        for (int i = 0; i < roundCount; i++) { AllocateTiny(); AllocatePadded(); AllocateMedium(); AllocateLarge(); }
    }

    static int Recurse() { sink = new byte[64]; return Recurse() + 1; }
    static int RecurseAndCompute() { Spin(20000); return RecurseAndCompute() + 1; }

    static void CatchOverflow(Func<int> recurse)
    {
        var thread = new Thread(() => { try { recurse(); } catch (StackOverflowException) { Console.WriteLine("caught"); } }, 256 << 10);
        thread.Start();
        thread.Join();
    }

    static readonly Random random = new Random(1);
    [MethodImpl(NoInlining)] static int VisitLeft(int depth) { return VisitNode(depth) + 1; }
    [MethodImpl(NoInlining)] static int VisitRight(int depth) { return VisitNode(depth) + 2; }

    [MethodImpl(NoInlining)]
    static int VisitNode(int depth)
    {
        if (depth > 0)
            return random.Next(2) == 0 ? VisitLeft(depth - 1) : VisitRight(depth - 1);
        sink = new byte[40000];
        return 0;
    }

    static Action<long> Emit(string name)
    {
        var method = new DynamicMethod(name, null, new[] { typeof(long) }, typeof(Sampled), true);
        var il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, typeof(Sampled).GetMethod("Part0", (System.Reflection.BindingFlags) (-1)));
        il.Emit(OpCodes.Ret);
        return (Action<long>) method.CreateDelegate(typeof(Action<long>));
    }

    static void FillStore(int stackCount, int nameCount)
    {
        for (int i = 0; i < stackCount; i++)
            VisitNode(55);
        for (int i = 0; i < nameCount; i++)
            Emit("Unique" + i)(20);
        Emit("Hot")(300000);
    }

    [MethodImpl(NoInlining)] static void Render(int count) { Spend(0, 60000); }
    [MethodImpl(NoInlining)] static void Render(string text) { Spend(1, 540000); }

    // Each line of the input is a command, which is acknowledged when it has taken effect.
    static void Serve()
    {
        new Thread(() => {
            for (;;) {
                if (phase == 1) Part1(1000);
                else if (phase == 2) Part2(1000);
                else Thread.Sleep(5);
            }
        }) { IsBackground = true }.Start();
        Allocate(1);
        Console.WriteLine("ready");
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("ok")) {
            var words = line.Split();
            if (words[0] == "phase") phase = int.Parse(words[1]);
            if (words[0] == "allocate") Allocate(int.Parse(words[1]));
        }
    }

    static void Main(string[] args)
    {
        int[] numbers = Array.ConvertAll(args, text => { int value; return int.TryParse(text, out value) ? value : 0; });
        Calibrate();
        switch (args[0]) {
        case "fixed-rate": Console.WriteLine("interruptions={0}", RunAtFixedRate(numbers[1], numbers[2], numbers[3])); break;
        case "short-threads": RunShortThreads(numbers[1]); break;
        case "kernel": while (spentNs[0] + spentNs[1] < Second) { Part0(300); CallKernel(); } break;
        case "clock-reads": while (spentNs[0] < Second / 2) Part0(100); break; // Linux reschedules at these calls.
        case "polls": Console.WriteLine("interruptions={0}", PollBetweenBursts(numbers[1])); break;
        case "native-calls": Console.WriteLine("interrupted={0}\nshort_writes={1}", is_poll_interrupted(), count_short_writes()); break;
        case "allocate": Allocate(numbers[1]); break;
        case "huge-array": sink = new long[600000000]; break;
        case "overflow": CatchOverflow(Recurse); break;
        case "overflow-computing": CatchOverflow(RecurseAndCompute); break;
        case "fill-store": FillStore(numbers[1], numbers[2]); break;
        case "overloads": Render(1); Render("text"); break;
        case "serve": Serve(); break;
        }
        for (int part = 0; part < spentNs.Length; part++)
            Console.WriteLine("part{0}={1}", part, spentNs[part]);
    }
}

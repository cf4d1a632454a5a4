// Calls Probe from many kinds of code. With the argument "trace" it prints the file and line of each caller, as
// Mono reports them; with "wait" it stops in the first call; otherwise it allocates and uses CPU time there.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;

namespace Shop
{
    class Cache<TKey, TValue>
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        public int Add(TKey key, List<TValue> values) => Lines.Probe();

        [MethodImpl(MethodImplOptions.NoInlining)]
        public int Convert<TResult>(TResult result) => Lines.Probe();

        public IEnumerable<int> Scan<TResult>(TKey key)
        {
            yield return Lines.Probe();
        }
    }

    static class Lines
    {
        static string mode;
        static object retained;
        static long sum;

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Spin()
        {
            for (int i = 0; i < 6000000; i++) sum = sum * 31 + i; // the hot line
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static int Probe()
        {
            if (mode == "trace") {
                var frames = new StackTrace(1, true).GetFrames().Where(frame => frame.GetMethod().Module == typeof(Lines).Module);
                Console.WriteLine(string.Join(" ", frames.Select(frame => Path.GetFileName(frame.GetFileName()) + ":" + frame.GetFileLineNumber())));
            } else if (mode == "wait") {
                Console.WriteLine("ready");
                Console.ReadLine();
            } else {
                retained = new long[2000000];
                Spin();
            }
            return 1;
        }

        static async Task HandleAsync(int id)
        {
            Probe();
            await Task.Yield();
            Probe();
        }

        static async Task HandleAsync(string name)
        {
            await Task.Yield();
            Probe();
        }

        static IEnumerable<int> Walk(int count)
        {
            for (int i = 0; i < count; i++)
                yield return Probe();
            Probe();
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Branch(int value)
        {
            try {
                if (value == 0)
                    Probe();
                else
                    throw new InvalidOperationException(Probe().ToString());
            } catch (InvalidOperationException) {
                Probe();
            }
            sum += Probe() +
                Probe();
#line 500 "Template.cshtml"
            Probe();
#line default
        }

        static void Main(string[] arguments)
        {
            mode = arguments.FirstOrDefault();
            Branch(0);
            Branch(1);
            HandleAsync(1).Wait();
            HandleAsync("one").Wait();
            foreach (int value in Walk(1))
                sum += value;
            Func<int, int> plain = value => value + Probe();
            Func<int> capturing = () => arguments.Length + Probe();
            sum += plain(1) + capturing();
            Func<Task> asynchronous = async () => { await Task.Yield(); Probe(); };
            asynchronous().Wait();
            new Cache<string, object>().Add("", null);
            new Cache<int, double>().Add(0, null);
            new Cache<int, double>().Convert(1L);
            foreach (int value in new Cache<string, int>().Scan<byte>(""))
                sum += value;
#if ROSLYN
            int total = 0;
            [MethodImpl(MethodImplOptions.NoInlining)] void Accumulate(int value) => total += value + Probe();
            Accumulate(2);
#endif
        }
    }
}

// For each "KIND MEGABYTES" on stdin, makes that much more memory of that kind resident, and answers with a line.
// For "handles" the number is a count.
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.MemoryMappedFiles;
using System.Runtime.InteropServices;
using System.Threading;

static class Resident
{
    const int Megabyte = 1000000, PageSize = 4096;
    static readonly List<object> kept = new List<object>();

    static int FillStack(int depth, ManualResetEvent filled)
    {
        if (depth == 0) {
            filled.Set();
            Thread.Sleep(Timeout.Infinite);
        }
        return FillStack(depth - 1, filled) + 1;
    }

    static void Touch(IntPtr memory, int size) { for (int i = 0; i < size; i += PageSize) Marshal.WriteByte(memory, i, 1); }

    static void Grow(string kind, int amount)
    {
        int size = amount * Megabyte;
        if (kind == "managed") {
            for (int i = 0; i < size; i += 1000)
                kept.Add(new byte[1000 - 32]);
        } else if (kind == "malloc") {
            Touch(Marshal.AllocHGlobal(size), size);
        } else if (kind == "mapped") {
            var view = MemoryMappedFile.CreateFromFile("mapped", FileMode.Create, null, size).CreateViewAccessor();
            kept.Add(view);
            Touch(view.SafeMemoryMappedViewHandle.DangerousGetHandle(), size);
        } else if (kind == "stack") {
            var filled = new ManualResetEvent(false);
            new Thread(() => FillStack(size / 32, filled), 4 * size) { IsBackground = true }.Start();
            filled.WaitOne();
        } else {
            for (int i = 0; i < amount; i++)
                GCHandle.Alloc(kept);
        }
    }

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine(0))
            Grow(line.Split(' ')[0], int.Parse(line.Split(' ')[1]));
    }
}

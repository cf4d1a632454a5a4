// Source lines for IL offsets, from portable PDB and MDB files. resolver.h has the protocol.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text;
using Mono.Cecil;
using Mono.Cecil.Cil;
using Mono.CompilerServices.SymbolWriter;

// As PerfcSymbolStatus.
enum Status { Found, Missing, Mismatched }

sealed class SourceLine
{
    public int Offset;
    public int Line;
    public string File;
}

// The visible sequence points of the method with this token.
delegate IEnumerable<SourceLine> LineReader(int token);

sealed class ModuleSymbols
{
    const int HiddenLine = 0xfeefee;

    public Status Status = Status.Missing;
    LineReader reader;
    readonly Dictionary<int, SourceLine[]> methods = new Dictionary<int, SourceLine[]>();

    public ModuleSymbols(string path, Guid mvid)
    {
        IgnoreErrors(() => OpenMdb(path + ".mdb", mvid));
        if (reader == null)
            IgnoreErrors(() => OpenPortablePdb(path, mvid));
        if (reader != null)
            Status = Status.Found;
    }

    // The readers throw exceptions of many types for a corrupt file.
    static void IgnoreErrors(Action read)
    {
        try {
            read();
        } catch (Exception) {
        }
    }

    // A pipe or a device has no length, and opening it could block.
    static bool HasContent(string path) => File.Exists(path) && new FileInfo(path).Length > 0;

    // An MDB file holds its module's MVID, so the assembly is not needed.
    void OpenMdb(string path, Guid mvid)
    {
        if (!HasContent(path))
            return;
        MonoSymbolFile file = MonoSymbolFile.ReadSymbolFile(path);
        if (file.Guid != mvid) {
            Status = Status.Mismatched;
            return;
        }
        reader = token => file.GetMethodByToken(token).GetLineNumberTable().LineNumbers.Select(entry => new SourceLine {
            Offset = entry.Offset, Line = entry.Row, File = file.GetSourceFile(entry.File).FileName,
        });
    }

    // The assembly holds the MVID and the id of its PDB, which Cecil checks.
    void OpenPortablePdb(string path, Guid mvid)
    {
        if (!HasContent(path))
            return;
        ModuleDefinition module = ModuleDefinition.ReadModule(path);
        if (module.Mvid != mvid) {
            Status = Status.Mismatched;
            return;
        }
        bool isEmbedded = module.GetDebugHeader().Entries.Any(entry => entry.Directory.Type == ImageDebugType.EmbeddedPortablePdb);
        if (!isEmbedded && !HasContent(Path.ChangeExtension(path, ".pdb")))
            return;
        ISymbolReaderProvider provider = isEmbedded ? new EmbeddedPortablePdbReaderProvider() : (ISymbolReaderProvider) new PortablePdbReaderProvider();
        ISymbolReader symbols = provider.GetSymbolReader(module, path);
        if (!symbols.ProcessDebugHeader(module.GetDebugHeader())) {
            Status = Status.Mismatched;
            return;
        }
        module.ReadSymbols(symbols);
        reader = token => ((MethodDefinition) module.LookupToken(token)).DebugInformation.SequencePoints.Select(point => new SourceLine {
            Offset = point.Offset, Line = point.StartLine, File = point.Document.Url,
        });
    }

    // As in Mono's stack traces, hidden code belongs to the last visible line before it.
    public SourceLine FindLine(int token, int offset)
    {
        if (reader == null)
            return null;
        if (!methods.TryGetValue(token, out SourceLine[] lines)) {
            IgnoreErrors(() => lines = reader(token).Where(line => line.Line > 0 && line.Line != HiddenLine).ToArray());
            methods[token] = lines;
        }
        return lines?.LastOrDefault(line => line.Offset <= offset);
    }
}

static class ManagedLines
{
    static void AnswerQueries()
    {
        var modules = new Dictionary<string, ModuleSymbols>();
        var encoding = new UTF8Encoding(false);
        using (var input = new StreamReader(Console.OpenStandardInput(), encoding))
        using (var output = new StreamWriter(Console.OpenStandardOutput(), encoding)) {
            for (string request; (request = input.ReadLine()) != null;) {
                string[] fields = request.Split(new[] { '\t' }, 4);
                string key = fields[0] + "\t" + fields[3];
                if (!modules.TryGetValue(key, out ModuleSymbols symbols))
                    modules[key] = symbols = new ModuleSymbols(fields[3], Guid.TryParse(fields[0], out Guid mvid) ? mvid : Guid.Empty);
                SourceLine line = symbols.FindLine(int.Parse(fields[1]), int.Parse(fields[2]));
                output.Write("{0}\t{1}\t\t{2}\n", (int) symbols.Status, line?.Line ?? 0, line?.File.Replace('\n', '?'));
            }
        }
    }

    static void Main()
    {
        // Each release of Mono has its own version of Cecil 0.11, and the GAC binds to exact versions.
#pragma warning disable 618
        AppDomain.CurrentDomain.AssemblyResolve += (sender, request) =>
            request.Name.StartsWith("Mono.Cecil,", StringComparison.Ordinal) ? Assembly.LoadWithPartialName("Mono.Cecil") : null;
#pragma warning restore 618
        AnswerQueries();
    }
}

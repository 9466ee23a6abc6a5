package client

import "testing"

func TestFolderContract(t *testing.T) {
	checkContract(t, getFolder, listFolders, postFolder, patchFolder, deleteFolder, listFolderHolders, listFiles, getFile, uploadFile, deleteFile,
		listOpenFiles, openFile, closeFile)
}

func TestArchiveContract(t *testing.T) {
	checkContract(t, getArchive, listArchives, postArchive, patchArchive, deleteArchive, listArchiveHolders, attachArchive, detachArchive,
		postPassage, deletePassage, searchPassages, listAgentPassages)
}

func TestMCPServerContract(t *testing.T) {
	checkContract(t, getMCPServer, listMCPServers, postMCPServer, patchMCPServer, deleteMCPServer, listMCPTools, refreshMCPTools, addMCPTool, tryMCPServer)
}

func TestModelProviderContract(t *testing.T) {
	checkContract(t, listProviders, postProvider, patchProvider, refreshProvider, deleteProvider, checkProvider)
}
